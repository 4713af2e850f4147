# What goes beside the program: the library for other projects, the jobs, the Slurm scripts and the Python package.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(GRAPHVEIL_PYTHON "/usr/bin/env python3" CACHE STRING "The interpreter of graphveil-report")
set(GRAPHVEIL_PYTHON_DIR share/graphveil/python CACHE STRING "Where to install the Python package, below the prefix")

# Shared, so that a project that links it needs none of the libraries behind it.
add_library(graphveil_library SHARED)
add_library(graphveil::graphveil ALIAS graphveil_library)
target_link_libraries(graphveil_library PRIVATE graphveil::cli)
target_include_directories(graphveil_library INTERFACE
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_compile_features(graphveil_library INTERFACE cxx_std_20)
set_target_properties(graphveil_library PROPERTIES OUTPUT_NAME graphveil EXPORT_NAME graphveil LINKER_LANGUAGE CXX
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
add_dependencies(graphveil graphveil_library)

# The build folder has the layout of an installation.
set(share "${PROJECT_BINARY_DIR}/share/graphveil")
set(python "${PROJECT_BINARY_DIR}/${GRAPHVEIL_PYTHON_DIR}")
file(MAKE_DIRECTORY "${share}" "${python}" "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/jobs" "${share}/jobs" SYMBOLIC)
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/slurm" "${share}/slurm" SYMBOLIC)
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/analysis/graphveil" "${python}/graphveil" SYMBOLIC)
file(CREATE_LINK ../share/graphveil/slurm/submit "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/graphveil-submit" SYMBOLIC)
configure_file(cmake/graphveil-report.in "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/graphveil-report" @ONLY)

install(TARGETS graphveil DESTINATION bin)
install(PROGRAMS "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/graphveil-report" "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/graphveil-submit"
  DESTINATION bin)
install(DIRECTORY include/graphveil TYPE INCLUDE)
install(DIRECTORY docs jobs slurm DESTINATION share/graphveil USE_SOURCE_PERMISSIONS)
install(FILES LICENSE README.md CHANGELOG.md DESTINATION share/graphveil)
install(DIRECTORY analysis/graphveil DESTINATION "${GRAPHVEIL_PYTHON_DIR}" PATTERN __pycache__ EXCLUDE)

set(package "${CMAKE_INSTALL_LIBDIR}/cmake/graphveil")
install(TARGETS graphveil_library EXPORT graphveil)
install(EXPORT graphveil NAMESPACE graphveil:: FILE graphveilConfig.cmake DESTINATION "${package}")
write_basic_package_version_file(generated/graphveilConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES "${PROJECT_BINARY_DIR}/generated/graphveilConfigVersion.cmake" DESTINATION "${package}")
