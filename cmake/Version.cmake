# Run at each build: writes OUTPUT with VERSION and the commit of SOURCE, and leaves it alone if nothing has changed.
set(commit "")
if(EXISTS "${SOURCE}/.git")
  execute_process(COMMAND git describe --always --dirty --abbrev=40 --exclude=*
    WORKING_DIRECTORY "${SOURCE}" OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
if(commit STREQUAL "")
  set(commit unknown)
endif()
file(CONFIGURE OUTPUT "${OUTPUT}" CONTENT [[
#pragma once
namespace graphveil::cli {
constexpr const char* version = "@VERSION@";
constexpr const char* commit = "@commit@";
}
]])
