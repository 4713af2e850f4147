#include "graphveil/core/stop.hpp"

#include <atomic>
#include <csignal>

namespace graphveil::stop {
namespace {

std::atomic<bool> stop_requested = false;
std::atomic<bool> task_expired = false;

}  // namespace

void on_signals() {
  struct sigaction action{};
  action.sa_handler = [](int) { request(); };
  action.sa_flags = SA_RESTART;
  for (const int signal : {SIGUSR1, SIGTERM, SIGINT}) sigaction(signal, &action, nullptr);
}

void request() { stop_requested = true; }
bool requested() { return stop_requested; }
void set_expired(bool expired) { task_expired = expired; }

void check_time_limit() {
  if (task_expired) throw std::runtime_error(time_limit_message);
}

void check() {
  check_time_limit();
  if (stop_requested) throw Stopped();
}

}  // namespace graphveil::stop
