#pragma once

#include <algorithm>
#include <chrono>
#include <stdexcept>
#include <utility>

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

/// Leaves out the time in which the process was suspended, as Slurm does to a preempted job. It has to be read
/// several times a second.
class AwakeWatch {
 public:
  double seconds() { return total_ += std::min(std::exchange(lap_, {}).seconds(), 0.25); }

 private:
  Stopwatch lap_;
  double total_ = 0;
};

/// Long loops call `check`, which is how a signal or a time limit reaches them. All of this is per process.
namespace stop {

/// Makes USR1, TERM and INT request a stop.
void on_signals();
void request();
bool requested();

/// While `expired`, `check` throws `time_limit_message`.
void set_expired(bool expired);
constexpr const char* time_limit_message = "passed the job's cell_time_limit";

void check();
/// The half of `check` for code that answers a stop request in its own way.
void check_time_limit();

}  // namespace stop
}  // namespace graphveil
