# Used header-only, so that it is no runtime dependency. Set XXHash_ROOT to its prefix.
find_path(XXHash_INCLUDE_DIR xxhash.h)
include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(XXHash REQUIRED_VARS XXHash_INCLUDE_DIR)
if(XXHash_FOUND AND NOT TARGET XXHash::XXHash)
  add_library(XXHash::XXHash INTERFACE IMPORTED)
  target_include_directories(XXHash::XXHash INTERFACE ${XXHash_INCLUDE_DIR})
  # Its forced inlining does not compile under GCC's -Og.
  target_compile_definitions(XXHash::XXHash INTERFACE
    XXH_INLINE_ALL $<$<CONFIG:Debug>:XXH_NO_INLINE_HINTS=1>)
endif()
