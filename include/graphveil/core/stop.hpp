#pragma once

#include <chrono>
#include <stdexcept>

namespace graphveil {

/// Work ended early on request. Nothing is wrong with it, and it can be run again.
struct Stopped : std::runtime_error {
  Stopped() : std::runtime_error("stopped on request") {}
};

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

/// Long loops call `check`, which is how a signal or a time limit reaches them. All of this is per process.
namespace stop {

/// Makes USR1, TERM and INT request a stop.
void on_signals();
void request();
bool requested();

/// While `expired`, `check` throws the error of a task that has passed its time limit.
void set_expired(bool expired);

void check();
/// The half of `check` for code that answers a stop request in its own way.
void check_time_limit();

}  // namespace stop
}  // namespace graphveil
