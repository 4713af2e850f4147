#pragma once

#include <cstdint>
#include <stdexcept>

#include "graphveil/core/text.hpp"

namespace graphveil {

enum ExitStatus : uint8_t { exit_done = 0, exit_failed = 1, exit_bad_input = 2, exit_resumable = 75 };

/// Bad usage or bad input: the user can put it right.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Something that was there at planning is gone or has changed. The work that needed it is not at fault.
struct Unavailable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <class... Arguments>
[[noreturn]] void refuse(std::format_string<const Arguments&...> pattern, const Arguments&... arguments) {
  throw InputError(formatted(pattern, arguments...));
}

/// Always on. The arguments are evaluated even when the condition holds, so hot loops use `refuse`.
template <class... Arguments>
void require(bool condition, std::format_string<const Arguments&...> pattern, const Arguments&... arguments) {
  if (!condition) refuse(pattern, arguments...);
}

/// Runs `action`, and puts `place` (a file and line, say) before the message of an InputError from it.
template <class Action>
decltype(auto) located(std::string_view place, const Action& action) {
  try {
    return action();
  } catch (const InputError& error) {
    refuse("{}: {}", place, error.what());
  }
}

}  // namespace graphveil
