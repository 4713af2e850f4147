cmake_minimum_required(VERSION 3.24)
project(graphveil VERSION 0.3.0 LANGUAGES C CXX)

option(GRAPHVEIL_TESTS "Build the tests" OFF)
option(GRAPHVEIL_TORCH_ONLY "Build only the parts from core to detect, which need LibTorch alone" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

add_library(graphveil_warnings INTERFACE)
target_compile_options(graphveil_warnings INTERFACE -Wall -Wextra -Wpedantic -Wshadow)
include(cmake/Parts.cmake)

find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Torch REQUIRED)
if(GRAPHVEIL_TORCH_ONLY)
  find_package(hwy 1.3 QUIET)
else()
  find_package(hwy 1.3 REQUIRED)
endif()

graphveil_part(core linear.cpp metrics.cpp parameter.cpp random.cpp record.cpp stop.cpp text.cpp threads.cpp
  PRIVATE OpenMP::OpenMP_CXX)
graphveil_part(graph align.cpp compare.cpp draw.cpp edits.cpp features.cpp graph.cpp motifs.cpp split.cpp tu_details.cpp
  tu_read.cpp tu_write.cpp USES core)
if(hwy_FOUND)
  set(fused fused/attention.cpp fused/engine.cpp fused/fused_backend.cpp fused/kernels.cpp fused/median.cpp
    fused/pair_gradient.cpp)
  set(highway hwy::hwy)
endif()
graphveil_part(gnn aten_backend.cpp device.cpp learner.cpp models.cpp program.cpp sample.cpp victim.cpp ${fused}
  USES graph PRIVATE torch ${highway} OpenMP::OpenMP_CXX)
graphveil_part(cloak cloak.cpp eminf.cpp gradient.cpp random.cpp source.cpp structural.cpp subinj.cpp
  veil/degrees.cpp veil/labels.cpp veil/veil.cpp USES gnn PRIVATE OpenMP::OpenMP_CXX)
graphveil_part(defence adversarial.cpp defence.cpp filters.cpp training.cpp weisfeiler_lehman.cpp USES cloak)
graphveil_part(detect autoencoders.cpp blocks.cpp contrastive.cpp detector.cpp factorisations.cpp network.cpp
  USES graph PRIVATE torch)

if(NOT GRAPHVEIL_TORCH_ONLY)
  include(cmake/Program.cmake)
  include(cmake/Install.cmake)
endif()

if(GRAPHVEIL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
