cmake_minimum_required(VERSION 3.22)
project(panelboot VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Registered panel-count studies, refitted in full in every bootstrap replicate")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# Libraries from modules or conda are then found with nothing loaded or activated.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(default_arch x86-64-v3)
endif()
set(PANELBOOT_ARCH "${default_arch}" CACHE STRING
    "The -march of the statistics: x86-64-v3 (AVX2), x86-64, native, ...; empty for none")
option(PANELBOOT_TESTS "Build the tests" OFF)
option(PANELBOOT_BENCHMARKS "Build the benchmarks" OFF)

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers -Wno-psabi)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
  add_compile_options(-Wno-dangling-reference)  # raised by any lookup with a temporary key
endif()

add_subdirectory(src)
add_subdirectory(apps)
include(cmake/install.cmake)
if(PANELBOOT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(PANELBOOT_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
