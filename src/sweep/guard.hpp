#pragma once

#include <sys/types.h>

#include "sweep/messages.hpp"

namespace graphveil::sweep {

/// Runs tasks in a child process, so that one that crashes or hangs takes nothing with it. Only a death seen by a
/// living parent tells a task's crash from a preempted job. One child serves until it dies.
class Guard {
 public:
  Guard() = default;
  ~Guard() { end_child(); }
  Guard(const Guard&) = delete;
  Guard& operator=(const Guard&) = delete;

  Report run(const Order& order);

 private:
  void start_child();
  /// Returns its status, as from waitpid.
  int end_child();

  pid_t child_ = 0;
  int socket_ = -1;
};

}  // namespace graphveil::sweep
