#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <string>
#include <thread>

namespace graphveil::sweep {

/// Calls a function on a thread of its own until it is destroyed, or until the function throws.
class Ticker {
 public:
  /// `tick` returns the seconds until its next call.
  explicit Ticker(std::function<double()> tick)
      : thread_([this, tick = std::move(tick)](const std::stop_token& token) { run(tick, token); }) {}

  /// Empty while all is well.
  [[nodiscard]] std::string error() const { return failed_ ? error_ : ""; }

 private:
  void run(const std::function<double()>& tick, const std::stop_token& token) try {
    std::mutex mutex;
    std::condition_variable_any sleeper;
    for (std::unique_lock lock(mutex); !token.stop_requested();) {
      sleeper.wait_for(lock, token, std::chrono::duration<double>(tick()), [] { return false; });
    }
  } catch (const std::exception& error) {
    error_ = error.what();
    failed_ = true;
  }

  std::string error_;
  std::atomic<bool> failed_ = false;
  std::jthread thread_;  // last: it starts after the rest, and ends before
};

}  // namespace graphveil::sweep
