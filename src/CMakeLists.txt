# One library per folder. Its include path leads to that folder alone, so the compiler finds only the
# headers of what a target links.
function(panelboot_library name)
  set(view ${PROJECT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${view})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${name} ${view}/${name} SYMBOLIC)
  add_library(panelboot_${name} STATIC)
  panelboot_sources(panelboot_${name} ${name})
  target_include_directories(panelboot_${name} PUBLIC ${view})
  target_link_libraries(panelboot_${name} PUBLIC fmt::fmt)
endfunction()

panelboot_library(core)
target_link_libraries(panelboot_core PRIVATE Eigen3::Eigen LBFGSpp::LBFGSpp)
# Only what asks to be fused is, so that no bit of a fit depends on what is inlined or vectorised.
set(arithmetic -fno-math-errno -ffp-contract=off $<$<CONFIG:Release>:-O3>)
target_compile_options(panelboot_core PRIVATE ${arithmetic} ${arch} $<$<BOOL:${PANELBOOT_SANITIZE}>:-O1>)

# The passes over rows again, for processors with AVX-512. As a whole program, it keeps its copies of
# inline functions to itself, and so the linker cannot give them to code that runs on any other.
if(default_arch AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  add_library(panelboot_eight_lanes OBJECT)
  panelboot_sources(panelboot_eight_lanes core/model/rows)
  set_property(TARGET panelboot_eight_lanes PROPERTY UNITY_BUILD ON)
  target_include_directories(panelboot_eight_lanes PRIVATE ${PROJECT_BINARY_DIR}/layers/core)
  target_compile_definitions(panelboot_eight_lanes PRIVATE PANELBOOT_EIGHT_LANES)
  target_compile_options(panelboot_eight_lanes PRIVATE ${arithmetic} -march=x86-64-v4 -fwhole-program -fno-lto)
  target_sources(panelboot_core PRIVATE $<TARGET_OBJECTS:panelboot_eight_lanes>)
  target_compile_definitions(panelboot_core PRIVATE PANELBOOT_HAS_EIGHT_LANES)
endif()

panelboot_library(io)
target_link_libraries(panelboot_io
  PUBLIC panelboot_core nlohmann_json::nlohmann_json
  PRIVATE HDF5::HDF5 OpenSSL::Crypto LibCSV::LibCSV XXHash::XXHash)
target_compile_definitions(panelboot_io PUBLIC PANELBOOT_VERSION="${PROJECT_VERSION}")
set_property(SOURCE io/archive/seal.cpp PROPERTY COMPILE_OPTIONS ${arch})  # xxHash's vector code

panelboot_library(dft)
target_link_libraries(panelboot_dft PUBLIC panelboot_io PRIVATE XXHash::XXHash)

panelboot_library(mpi)
target_link_libraries(panelboot_mpi PRIVATE MPI::MPI_C Threads::Threads)

panelboot_library(run)
target_link_libraries(panelboot_run PUBLIC panelboot_io panelboot_mpi)

panelboot_library(console)
target_link_libraries(panelboot_console PUBLIC panelboot_run PRIVATE Threads::Threads)
# Nothing calls the CPU check, so the linker has to be told to keep it.
target_link_options(panelboot_console INTERFACE LINKER:--undefined=panelboot_check_cpu)
set_property(SOURCE console/cpu_check.cpp PROPERTY COMPILE_OPTIONS ${arch})

panelboot_library(studies)
target_link_libraries(panelboot_studies PUBLIC panelboot_run)

# The installed library. It is shared and keeps all else to itself, so that a program which uses it
# needs no other package, and meets none of our symbols or instruction sets.
add_library(panelboot_bootstrap SHARED)
panelboot_sources(panelboot_bootstrap library)
add_library(panelboot::panelboot ALIAS panelboot_bootstrap)
target_link_libraries(panelboot_bootstrap PRIVATE panelboot_studies panelboot_console)
target_link_options(panelboot_bootstrap PRIVATE LINKER:--exclude-libs,ALL)
target_include_directories(panelboot_bootstrap PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(panelboot_bootstrap INTERFACE cxx_std_23)
set_target_properties(panelboot_bootstrap PROPERTIES
  OUTPUT_NAME panelboot EXPORT_NAME panelboot VISIBILITY_INLINES_HIDDEN ON
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
