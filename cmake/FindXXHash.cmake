# Used header-only, so that it is no runtime dependency. Set XXHash_ROOT to its prefix.
find_path(XXHash_INCLUDE_DIR xxhash.h)
include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(XXHash REQUIRED_VARS XXHash_INCLUDE_DIR)
if(XXHash_FOUND AND NOT TARGET XXHash::XXHash)
  add_library(XXHash::XXHash INTERFACE IMPORTED)
  target_include_directories(XXHash::XXHash INTERFACE ${XXHash_INCLUDE_DIR})
  target_compile_definitions(XXHash::XXHash INTERFACE XXH_INLINE_ALL)
endif()
