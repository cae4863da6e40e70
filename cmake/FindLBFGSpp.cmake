# Header-only, and without a CMake package before 0.2. Set LBFGSpp_ROOT to its prefix or checkout.
find_path(LBFGSpp_INCLUDE_DIR LBFGSB.h PATH_SUFFIXES lbfgspp LBFGSpp)
include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(LBFGSpp REQUIRED_VARS LBFGSpp_INCLUDE_DIR)
if(LBFGSpp_FOUND AND NOT TARGET LBFGSpp::LBFGSpp)
  add_library(LBFGSpp::LBFGSpp INTERFACE IMPORTED)
  target_include_directories(LBFGSpp::LBFGSpp INTERFACE ${LBFGSpp_INCLUDE_DIR})
endif()
