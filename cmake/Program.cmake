# The parts that need more than LibTorch, and the program.
find_package(MPI REQUIRED COMPONENTS C)
find_package(Threads REQUIRED)
find_package(BLAS REQUIRED)
find_package(Boost 1.74 REQUIRED CONFIG COMPONENTS program_options)
find_package(Eigen3 REQUIRED)
find_package(faiss REQUIRED)
find_package(HighFive 3 REQUIRED)
find_package(LibArchive REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(CURL 7.85 REQUIRED)
find_package(Parquet REQUIRED)
set(CMAKE_POLICY_DEFAULT_CMP0167 NEW)  # so that RDKit finds Boost by its own package file
find_package(RDKit REQUIRED)
find_package(pugixml REQUIRED)
find_package(tomlplusplus 3.3 REQUIRED)
find_library(LAPACKE_LIBRARY NAMES lapacke openblas mkl_rt REQUIRED)

# PETSc's and SLEPc's modules set PETSC_DIR and SLEPC_DIR, and seldom PKG_CONFIG_PATH.
find_package(PkgConfig REQUIRED)
foreach(package PETSC SLEPC)
  if(DEFINED ENV{${package}_DIR})
    list(APPEND CMAKE_PREFIX_PATH "$ENV{${package}_DIR}/$ENV{PETSC_ARCH}" "$ENV{${package}_DIR}")
  endif()
endforeach()
pkg_check_modules(SLEPC REQUIRED IMPORTED_TARGET GLOBAL PETSc>=3.22 SLEPc>=3.22)
pkg_check_modules(FREEXL REQUIRED IMPORTED_TARGET GLOBAL freexl)
pkg_check_modules(SODIUM REQUIRED IMPORTED_TARGET GLOBAL libsodium)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET GLOBAL libxxhash>=0.8)

graphveil_part(parallel session.cpp team.cpp USES core PUBLIC MPI::MPI_C Threads::Threads)
target_compile_definitions(graphveil_parallel_objects PUBLIC OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
graphveil_part(numeric approximate.cpp dense.cpp neighbours.cpp petsc.cpp points.cpp screen.cpp
  USES parallel PUBLIC Eigen3::Eigen BLAS::BLAS PkgConfig::SLEPC PRIVATE faiss ${LAPACKE_LIBRARY})
target_compile_definitions(graphveil_numeric_objects PUBLIC EIGEN_USE_BLAS)
graphveil_part(cluster clr.cpp eigensolver.cpp cluster.cpp graph.cpp laplacian.cpp learn.cpp sgl.cpp spectral.cpp
  USES numeric PRIVATE Boost::headers)
graphveil_part(ppda anchors.cpp attacks.cpp audit.cpp embed.cpp evaluate.cpp exchange.cpp generators.cpp guttman.cpp
  measures.cpp privacy.cpp residuals.cpp secret.cpp smacof.cpp stride.cpp trilateration.cpp
  USES cluster PRIVATE PkgConfig::SODIUM hwy::hwy)
graphveil_part(io archive.cpp chemistry.cpp content.cpp delimited.cpp download.cpp draft.cpp hdf5.cpp locate.cpp
  molecules.cpp parquet.cpp records.cpp roles.cpp schema.cpp sheet.cpp table.cpp xls.cpp xlsx.cpp
  USES graph PRIVATE LibArchive::LibArchive Boost::headers HighFive::HighFive MPI::MPI_C Parquet::parquet_shared
  CURL::libcurl RDKit::SmilesParse PkgConfig::FREEXL pugixml::pugixml tomlplusplus::tomlplusplus)
graphveil_part(store digest.cpp file.cpp frames.cpp hdf5.cpp lease.cpp results.cpp table.cpp
  USES core PRIVATE HighFive::HighFive MPI::MPI_C PkgConfig::XXHASH)
graphveil_part(sweep agenda.cpp dispatcher.cpp folder.cpp grid.cpp guard.cpp job.cpp ledger.cpp manifest.cpp
  messages.cpp plan.cpp progress.cpp scheduler.cpp sweep.cpp worker.cpp
  USES store parallel PRIVATE tomlplusplus::tomlplusplus)
graphveil_part(sites key.cpp receipt.cpp server.cpp share.cpp site.cpp
  USES ppda io store PRIVATE HighFive::HighFive nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus)
graphveil_part(experiments cloak_commands.cpp cloak_experiment.cpp cloak_steps.cpp data.cpp destination.cpp
  detect_experiment.cpp fetch.cpp inspection.cpp label_pair.cpp molecules_experiment.cpp owner.cpp pictures.cpp
  ppda_experiment.cpp ppda_output.cpp protection.cpp published.cpp release.cpp summary.cpp
  USES defence detect sites sweep)
graphveil_part(cli audit_output.cpp build.cpp bundled.cpp command.cpp data_commands.cpp graph_commands.cpp main.cpp
  output.cpp ppda_commands.cpp sweep_commands.cpp
  USES experiments PRIVATE Boost::program_options nlohmann_json::nlohmann_json)

set(generated "${PROJECT_BINARY_DIR}/generated")
add_custom_target(graphveil_version BYPRODUCTS "${generated}/version.hpp"
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DVERSION=${PROJECT_VERSION} -DOUTPUT=${generated}/version.hpp
    -P ${PROJECT_SOURCE_DIR}/cmake/Version.cmake)
add_dependencies(graphveil_cli_objects graphveil_version)
target_include_directories(graphveil_cli_objects SYSTEM PRIVATE "${generated}")

add_executable(graphveil src/main.cpp)
target_link_libraries(graphveil PRIVATE graphveil::cli graphveil_warnings)
