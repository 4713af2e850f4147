#include "sweep/guard.hpp"

#include <poll.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <fstream>

#include "graphveil/core/bytes.hpp"
#include "graphveil/core/error.hpp"
#include "graphveil/core/stop.hpp"
#include "graphveil/parallel/session.hpp"
#include "graphveil/sweep/sweep.hpp"
#include "sweep/worker.hpp"

namespace graphveil::sweep {
namespace {

// The socket is the child's standard input. A message is its length and its bytes.

bool put(int socket, const std::string& message) {
  const std::string bytes = encode(uint64_t{message.size()}) + message;
  for (std::string_view rest = bytes; !rest.empty();) {
    const ssize_t sent = ::send(socket, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent < 0) return false;
    rest.remove_prefix(sent);
  }
  return true;
}

std::optional<std::string> take_bytes(int socket, size_t size) {
  std::string bytes(size, '\0');
  for (size_t filled = 0; filled < size;) {
    const ssize_t got = recv(socket, bytes.data() + filled, size - filled, 0);
    if (got <= 0) return std::nullopt;
    filled += got;
  }
  return bytes;
}

std::optional<std::string> take(int socket) {
  const auto size = take_bytes(socket, sizeof(uint64_t));
  return size ? take_bytes(socket, decode<uint64_t>(*size)) : std::nullopt;
}

/// Without the launcher's variables, so that the child's MPI is one of its own.
std::vector<char*> child_environment() {
  std::vector<char*> kept;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    const std::string_view text(*variable);
    const auto prefixes = {"OMPI_", "PMIX_", "PMI_", "PRTE_", "MV2_COMM_", "SLURM_", "HYDRA_"};
    if (std::ranges::none_of(prefixes, [&](const char* prefix) { return text.starts_with(prefix); }))
      kept.push_back(*variable);
  }
  kept.push_back(nullptr);
  return kept;
}

std::string describe_death(int status) {
  if (!WIFSIGNALED(status)) return formatted("its process ended with exit status {}", WEXITSTATUS(status));
  return formatted("its process was killed by signal {} ({}{})", WTERMSIG(status), strsignal(WTERMSIG(status)),
                   WTERMSIG(status) == SIGKILL ? "; out of memory?" : "");
}

}  // namespace

void Guard::start_child() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
  std::string program = "graphveil";
  std::string command(guarded_command);
  const std::array<char*, 3> arguments = {program.data(), command.data(), nullptr};
  // This very build, even if its file has been replaced since.
  if (posix_spawn(&child_, "/proc/self/exe", &actions, nullptr, arguments.data(), child_environment().data()) != 0)
    child_ = 0;
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  socket_ = ends[0];
  if (!take(socket_)) end_child();
}

int Guard::end_child() {
  int status = 0;
  if (socket_ >= 0) close(std::exchange(socket_, -1));  // an idle child ends when its socket does
  if (child_ != 0) waitpid(std::exchange(child_, 0), &status, 0);
  return status;
}

Report Guard::run(const Order& order) {
  if (child_ != 0 && !put(socket_, encode(order))) end_child();  // it died while idle
  if (child_ == 0) {
    start_child();
    if (child_ == 0 || !put(socket_, encode(order))) {
      return {stop::requested() ? Ending::stopped : Ending::trouble, "cannot start a child process to run a cell in"};
    }
  }

  constexpr int poll_milliseconds = 50;
  AwakeWatch watch;
  for (pollfd answer{socket_, POLLIN, 0}; poll(&answer, 1, poll_milliseconds) <= 0;) {
    if (stop::requested()) kill(child_, SIGUSR1);
    if (watch.seconds() > order.time_limit && order.time_limit > 0) {
      kill(child_, SIGKILL);
      end_child();
      return {.ending = Ending::failed,
              .detail = stop::time_limit_message,
              .seconds = watch.seconds(),
              .checkpointed = true};
    }
  }
  if (const auto report = take(socket_)) return decode<Report>(*report);
  const std::string death = describe_death(end_child());
  return {.ending = stop::requested() ? Ending::stopped : Ending::died,
          .detail = death,
          .seconds = watch.seconds(),
          .checkpointed = true};
}

void serve_guarded_tasks() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  std::ofstream("/proc/self/oom_score_adj") << 1000;  // when memory runs out, the kernel ends this process first
  stop::on_signals();
  const parallel::Session session;
  parallel::Team alone;
  require(put(STDIN_FILENO, ""), "{} is for graphveil's own use", guarded_command);
  while (const auto order = take(STDIN_FILENO)) put(STDIN_FILENO, encode(execute(decode<Order>(*order), alone)));
}

}  // namespace graphveil::sweep
