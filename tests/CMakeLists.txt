find_package(GTest REQUIRED)
include(GoogleTest)

# One program per folder of src/. Test code is not optimised: it compiles in half the time.
function(panelboot_tests name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  if(NOT sources)
    return()
  endif()
  add_executable(${name}_tests)
  panelboot_sources(${name}_tests ${name})
  target_include_directories(${name}_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${name}_tests PRIVATE panelboot_${name} GTest::gmock GTest::gtest_main)
  target_compile_options(${name}_tests PRIVATE -O0)
  gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST)
endfunction()

panelboot_tests(core)
# These share inline vector code with the library, so they need its calling convention.
target_compile_options(core_tests PRIVATE ${arch})
panelboot_tests(io)
panelboot_tests(dft)
panelboot_tests(mpi)
panelboot_tests(run)
panelboot_tests(console)
panelboot_tests(studies)

add_executable(toy end_to_end/toy.cpp)
target_link_libraries(toy PRIVATE panelboot::panelboot)
target_compile_options(toy PRIVATE -O0)

# For scripts/fuzz.
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  add_executable(fuzz_readers EXCLUDE_FROM_ALL fuzz/readers.cpp)
  target_link_libraries(fuzz_readers PRIVATE panelboot_studies panelboot_dft -fsanitize=fuzzer)
endif()
