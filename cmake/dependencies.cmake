list(APPEND CMAKE_MODULE_PATH ${CMAKE_CURRENT_LIST_DIR})

# A compiler with its own C library, as conda's has, cannot read the system's headers.
if(NOT /usr/include IN_LIST CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES)
  list(APPEND CMAKE_PREFIX_PATH $ENV{CONDA_PREFIX})
  list(APPEND CMAKE_IGNORE_PATH /usr/include /include)
endif()

find_package(Eigen3 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(XXHash REQUIRED)
find_package(CLI11 REQUIRED)
find_package(Threads REQUIRED)

find_package(MPI REQUIRED COMPONENTS C)
target_compile_definitions(MPI::MPI_C INTERFACE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)

find_package(HDF5 1.10.7 REQUIRED COMPONENTS C)
if(HDF5_IS_PARALLEL)
  target_link_libraries(HDF5::HDF5 INTERFACE MPI::MPI_C)  # its headers include mpi.h
endif()

# Neither conda-forge nor most clusters have the last two, so one that is not found is downloaded.
include(FetchContent)
macro(panelboot_fetch name url sha256)
  string(TOUPPER ${name} capitals)
  if(NOT FETCHCONTENT_SOURCE_DIR_${capitals})
    message(NOTICE "${name} is not installed, so it comes from ${url}\n"
                   "With no network, unpack that and add -DFETCHCONTENT_SOURCE_DIR_${capitals}=DIR")
  endif()
  # There is no such subdirectory, so the release's own build is not run.
  FetchContent_Declare(${name} URL ${url} URL_HASH SHA256=${sha256} SOURCE_SUBDIR none)
  FetchContent_MakeAvailable(${name})
endmacro()

add_library(LBFGSpp::LBFGSpp INTERFACE IMPORTED)
find_path(LBFGSpp_INCLUDE_DIR LBFGSB.h HINTS ${LBFGSpp_ROOT} ENV LBFGSpp_ROOT
          PATH_SUFFIXES include lbfgspp LBFGSpp)
if(LBFGSpp_INCLUDE_DIR)
  target_include_directories(LBFGSpp::LBFGSpp INTERFACE ${LBFGSpp_INCLUDE_DIR})
else()
  panelboot_fetch(lbfgspp https://github.com/yixuan/LBFGSpp/archive/refs/tags/v0.4.0.tar.gz
                  39c4aaebd8b94ccdc98191d51913a31cddd618cc0869d99f07a4b6da83ca6254)
  target_include_directories(LBFGSpp::LBFGSpp INTERFACE ${lbfgspp_SOURCE_DIR}/include)
endif()

add_library(LibCSV::LibCSV INTERFACE IMPORTED)
find_path(LibCSV_INCLUDE_DIR csv.h HINTS ${LibCSV_ROOT} ENV LibCSV_ROOT PATH_SUFFIXES include)
find_library(LibCSV_LIBRARY csv HINTS ${LibCSV_ROOT} ENV LibCSV_ROOT PATH_SUFFIXES lib)
if(LibCSV_INCLUDE_DIR AND LibCSV_LIBRARY)
  target_include_directories(LibCSV::LibCSV INTERFACE ${LibCSV_INCLUDE_DIR})
  target_link_libraries(LibCSV::LibCSV INTERFACE ${LibCSV_LIBRARY})
else()
  panelboot_fetch(libcsv
                  https://downloads.sourceforge.net/project/libcsv/libcsv/libcsv-3.0.3/libcsv-3.0.3.tar.gz
                  d9c0431cb803ceb9896ce74f683e6e5a0954e96ae1d9e4028d6e0f967bebd7e4)
  add_library(fetched_csv STATIC ${libcsv_SOURCE_DIR}/libcsv.c)
  target_include_directories(fetched_csv SYSTEM PUBLIC ${libcsv_SOURCE_DIR})
  target_link_libraries(LibCSV::LibCSV INTERFACE fetched_csv)
endif()
