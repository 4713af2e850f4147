#pragma once

#include <cstdint>

#include "graphveil/core/stop.hpp"

namespace graphveil::sweep {

/// On standard error: a bar on a terminal, and a line now and then in a log.
class Progress {
 public:
  Progress(int64_t tasks, double estimated_seconds);
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void count(double estimated_seconds, bool failed);
  /// Prints only when it is time to.
  void show();

 private:
  int64_t tasks_, ended_ = 0, failed_ = 0;
  double work_, work_ended_ = 0;
  bool terminal_, shown_ = false;
  double due_;
  Stopwatch watch_;
};

}  // namespace graphveil::sweep
