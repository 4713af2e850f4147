#include "sweep/progress.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "graphveil/core/text.hpp"

namespace graphveil::sweep {
namespace {

constexpr double overhead_seconds = 1e-4;
constexpr double bar_interval = 0.2, shortest_log_interval = 5, longest_log_interval = 300;
constexpr int bar_width = 24;

}  // namespace

Progress::Progress(int64_t tasks, double estimated_seconds)
    : tasks_(tasks),
      work_(estimated_seconds + overhead_seconds * static_cast<double>(tasks)),
      terminal_(isatty(STDERR_FILENO) != 0),
      due_(terminal_ ? bar_interval : shortest_log_interval) {}

Progress::~Progress() {
  if (terminal_ && shown_) std::fputs("\r\033[K", stderr);
}

void Progress::count(double estimated_seconds, bool failed) {
  ++ended_;
  failed_ += failed ? 1 : 0;
  work_ended_ += estimated_seconds + overhead_seconds;
}

void Progress::show() {
  const double now = watch_.seconds();
  if (now < due_ || tasks_ == 0) return;
  due_ = now + (terminal_ ? bar_interval : std::clamp(now / 4, shortest_log_interval, longest_log_interval));
  shown_ = true;
  // Long tasks go first, so the count of tasks alone would promise far too much time.
  const double share = std::min(work_ended_ / work_, 1.0);
  const std::string line = formatted("{} of {} tasks{}, {} gone, ETA {}", ended_, tasks_,
                                     failed_ > 0 ? formatted(" ({} failed)", failed_) : "", describe_duration(now),
                                     ended_ > 0 ? describe_duration(now * (1 - share) / share) : "unknown");
  if (terminal_) {
    const std::string filled(static_cast<size_t>(share * bar_width), '#');
    std::fputs(formatted("\r[{:.<{}}] {}\033[K", filled, bar_width, line).c_str(), stderr);
  } else {
    note(line);
  }
}

}  // namespace graphveil::sweep
