#pragma once

#include <string>

#include "graphveil/core/record.hpp"

namespace graphveil::cli {

/// A hash of the program's own file.
std::string build_fingerprint();

/// The versions of graphveil and its libraries, the commit and the fingerprint.
Record build_description();

}  // namespace graphveil::cli
