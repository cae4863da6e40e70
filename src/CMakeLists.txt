# One library per folder. What each links is all that it may include.
function(panelboot_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_library(panelboot_${name} STATIC ${sources})
  target_include_directories(panelboot_${name} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
  target_link_libraries(panelboot_${name} PUBLIC fmt::fmt)
endfunction()

panelboot_library(core)
target_link_libraries(panelboot_core PRIVATE $<BUILD_INTERFACE:Eigen3::Eigen>
                                             $<BUILD_INTERFACE:LBFGSpp::LBFGSpp>)
target_compile_options(panelboot_core PRIVATE -fno-math-errno -ffp-contract=fast)
if(PANELBOOT_ARCH)
  target_compile_options(panelboot_core PRIVATE -march=${PANELBOOT_ARCH})
endif()

panelboot_library(io)
target_link_libraries(panelboot_io
  PUBLIC panelboot_core $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>
  PRIVATE HDF5::HDF5 OpenSSL::Crypto LibCSV::LibCSV $<BUILD_INTERFACE:XXHash::XXHash>)
target_compile_definitions(panelboot_io PUBLIC PANELBOOT_VERSION="${PROJECT_VERSION}")

panelboot_library(mpi)
target_link_libraries(panelboot_mpi PRIVATE MPI::MPI_C)
target_compile_definitions(panelboot_mpi PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)

panelboot_library(run)
target_link_libraries(panelboot_run PUBLIC panelboot_io panelboot_mpi)
# Nothing calls the CPU check, so the linker has to be told to keep it.
target_link_options(panelboot_run INTERFACE LINKER:--undefined=panelboot_check_cpu)
if(PANELBOOT_ARCH)
  set_property(SOURCE run/cpu_check.cpp PROPERTY COMPILE_OPTIONS -march=${PANELBOOT_ARCH})
endif()
