find_package(GTest REQUIRED)
include(GoogleTest)

# One program per folder of src/. Test code is not optimised: it compiles in half the time.
function(panelboot_tests name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_executable(${name}_tests ${sources})
  target_include_directories(${name}_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${name}_tests PRIVATE panelboot_${name} GTest::gmock GTest::gtest_main)
  target_compile_options(${name}_tests PRIVATE -O0)
  gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST)
endfunction()

panelboot_tests(core)
# These share inline vector code with the library, so they need its calling convention.
if(PANELBOOT_ARCH)
  target_compile_options(core_tests PRIVATE -march=${PANELBOOT_ARCH})
endif()
panelboot_tests(io)
panelboot_tests(mpi)

add_executable(toy end_to_end/toy.cpp)
target_link_libraries(toy PRIVATE panelboot::panelboot)
target_compile_options(toy PRIVATE -O0)

# One test per file. A file in which anything skipped, and nothing failed, is listed as skipped.
set(PANELBOOT_PYTHON /usr/bin/python3 CACHE FILEPATH "A Python with pytest, h5py and SciPy")
file(GLOB scripts CONFIGURE_DEPENDS end_to_end/test_*.py)
foreach(script IN LISTS scripts)
  get_filename_component(name ${script} NAME_WE)
  add_test(NAME end_to_end.${name}
           COMMAND ${PANELBOOT_PYTHON} -B -m pytest -q -rs -p no:cacheprovider ${script})
  set_tests_properties(end_to_end.${name} PROPERTIES
    ENVIRONMENT PANELBOOT_BUILD=${PROJECT_BINARY_DIR}
    SKIP_REGULAR_EXPRESSION "\n([0-9]+ passed, )?[0-9]+ skipped(, [0-9]+ warnings?)? in "
    TIMEOUT 600)
endforeach()
