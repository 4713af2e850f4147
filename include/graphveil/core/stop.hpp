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

/// From now on, `check` throws `time_limit_message` after this many seconds; 0 lifts the limit.
void set_time_limit(double seconds);
constexpr const char* time_limit_message = "passed the job's cell_time_limit";

void check();
/// The half of `check` for code that answers a stop request in its own way.
void check_time_limit();

}  // namespace stop
}  // namespace graphveil
