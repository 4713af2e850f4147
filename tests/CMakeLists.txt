if(GRAPHVEIL_TORCH_ONLY)
  message(FATAL_ERROR "The tests need the whole program; set GRAPHVEIL_TESTS or GRAPHVEIL_TORCH_ONLY, not both")
endif()
find_package(GTest REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

# The program with one more experiment, whose cells do nothing, wait, throw or crash to order.
add_executable(graphveil-probe probe.cpp ../src/main.cpp)
target_link_libraries(graphveil-probe PRIVATE graphveil::cli graphveil_warnings)

add_executable(graphveil-tests main.cpp
  cloak/cloak_test.cpp cluster/cluster_test.cpp core/core_test.cpp core/threads_test.cpp
  gnn/device_test.cpp gnn/network_test.cpp gnn/victim_test.cpp
  defence/defence_test.cpp detect/detect_test.cpp graph/compare_test.cpp graph/graph_test.cpp io/molecules_test.cpp
  io/table_test.cpp io/tu_test.cpp parallel/team_test.cpp ppda/ppda_test.cpp ppda/privacy_test.cpp ppda/smacof_test.cpp
  store/store_test.cpp sweep/job_test.cpp sweep/scheduler_test.cpp sweep/state_test.cpp)
target_link_libraries(graphveil-tests PRIVATE graphveil::experiments graphveil_warnings GTest::gtest GTest::gmock)
target_include_directories(graphveil-tests PRIVATE .)
target_link_libraries(graphveil-tests PRIVATE hwy::hwy)
target_compile_definitions(graphveil-tests PRIVATE TESTS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")

# For the linters; test_install.py builds it as a project of its own.
add_library(outside_objects OBJECT outside/stars.cpp)
target_link_libraries(outside_objects PRIVATE graphveil::graphveil graphveil_warnings)

add_subdirectory(fuzz)

add_test(NAME unit COMMAND graphveil-tests --gtest_brief=1 --gtest_filter=-Parallel*)
foreach(ranks 1 2 3)
  add_test(NAME mpi_${ranks}
    COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:graphveil-tests> --gtest_brief=1 --gtest_filter=Parallel*)
endforeach()
foreach(topic cloak commands docs faults fetch install jobs networkx report resume run_script sites stops tables)
  add_test(NAME program_${topic}
    COMMAND Python3::Interpreter -B -m pytest -q -p no:cacheprovider "${CMAKE_CURRENT_SOURCE_DIR}/program/test_${topic}.py")
endforeach()

get_directory_property(all_tests TESTS)
get_filename_component(launchers "${MPIEXEC_EXECUTABLE}" DIRECTORY)
set_tests_properties(${all_tests} PROPERTIES
  TIMEOUT 900
  ENVIRONMENT "OMPI_MCA_btl=self,sm;OMPI_MCA_pml=ob1;PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe;OMPI_MCA_mpi_yield_when_idle=1;PRTE_MCA_hwloc_default_binding_policy=none"
  ENVIRONMENT_MODIFICATION "PATH=path_list_prepend:${launchers};PATH=path_list_prepend:${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
