#include "graphveil/core/stop.hpp"

#include <atomic>
#include <csignal>

namespace graphveil::stop {
namespace {

std::atomic<bool> stop_requested = false;
double limit_seconds = 0;
Stopwatch since_limit;

}  // namespace

void on_signals() {
  struct sigaction action{};
  action.sa_handler = [](int) { request(); };
  action.sa_flags = SA_RESTART;
  for (const int signal : {SIGUSR1, SIGTERM, SIGINT}) sigaction(signal, &action, nullptr);
}

void request() { stop_requested = true; }
bool requested() { return stop_requested; }
void set_time_limit(double seconds) {
  limit_seconds = seconds;
  since_limit = {};
}

void check_time_limit() {
  if (limit_seconds > 0 && since_limit.seconds() > limit_seconds) throw std::runtime_error(time_limit_message);
}

void check() {
  check_time_limit();
  if (stop_requested) throw Stopped();
}

}  // namespace graphveil::stop
