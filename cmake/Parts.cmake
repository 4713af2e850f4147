# graphveil_part(NAME SOURCES... [USES parts...] [PUBLIC libraries...] [PRIVATE libraries...])
#
# A part is an object library, graphveil::NAME. Models, cloaks and experiments register themselves from their own
# files, which a linker would leave out of a static library.
function(graphveil_part name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;PUBLIC;PRIVATE")
  list(TRANSFORM arg_UNPARSED_ARGUMENTS PREPEND "src/${name}/")
  list(TRANSFORM arg_USES PREPEND "graphveil::")
  add_library(graphveil_${name}_objects OBJECT ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(graphveil_${name}_objects PUBLIC ${arg_USES} ${arg_PUBLIC} PRIVATE ${arg_PRIVATE} graphveil_warnings)
  target_include_directories(graphveil_${name}_objects PUBLIC "${PROJECT_SOURCE_DIR}/include" PRIVATE "${PROJECT_SOURCE_DIR}/src")
  target_compile_features(graphveil_${name}_objects PUBLIC cxx_std_20)
  # Code that can go into a shared library is otherwise not inlined.
  target_compile_options(graphveil_${name}_objects PRIVATE -fno-semantic-interposition)
  set_target_properties(graphveil_${name}_objects PROPERTIES OPTIMIZE_DEPENDENCIES ON)

  add_library(graphveil_${name} INTERFACE)
  target_link_libraries(graphveil_${name} INTERFACE graphveil_${name}_objects)
  target_sources(graphveil_${name} INTERFACE
    "$<$<IN_LIST:$<TARGET_PROPERTY:TYPE>,EXECUTABLE$<SEMICOLON>SHARED_LIBRARY>:$<TARGET_OBJECTS:graphveil_${name}_objects>>")
  add_library(graphveil::${name} ALIAS graphveil_${name})
endfunction()
