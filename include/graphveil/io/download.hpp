#pragma once

#include <string>

namespace graphveil::io {

/// The body at an http or https address, of at most 1 GiB. Follows redirects and the usual proxy variables, tells its
/// progress, and tries three times where that may help. Throws std::runtime_error with the cause.
std::string download(const std::string& address);

}  // namespace graphveil::io
