#include "graphveil/store/lease.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <fstream>
#include <optional>
#include <random>
#include <thread>

#include "graphveil/core/bytes.hpp"
#include "graphveil/core/error.hpp"
#include "graphveil/core/stop.hpp"
#include "graphveil/store/file.hpp"
#include "graphveil/store/frames.hpp"

namespace graphveil::store {
namespace {

using Holder = Lease::Holder;
using std::chrono::milliseconds;

constexpr std::string_view extension = ".lease";

std::string first_line(const std::string& path) {
  std::string line;
  std::getline(std::ifstream(path), line);
  return line;
}

/// A process's start time (field 22 in proc_pid_stat(5)), or nothing if it is gone or a zombie.
std::string birth_of(int process) {
  const std::string line = first_line(formatted("/proc/{}/stat", process));
  const auto fields = split(std::string_view(line).substr(line.rfind(')') + 1), ' ');
  return fields.size() > 20 && fields[1] != "Z" ? std::string(fields[20]) : "";
}

Holder this_process(const Claim& claim) {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  // Another user's processes may be hidden.
  std::error_code unknown;
  const std::string machine = formatted("{} {} {} {}", host.data(), first_line("/proc/sys/kernel/random/boot_id"),
                                        fs::read_symlink("/proc/self/ns/pid", unknown).string(), getuid());
  return {host.data(), machine, getpid(), birth_of(getpid()), claim};
}

struct Seen {
  Holder holder;
  double renewed = 0;
};

/// Nothing for a lease that is gone or damaged. Opening the file makes NFS fetch its true time.
std::optional<Seen> look_at(const fs::path& path) try {
  const File file = File::open(path);
  const std::string bytes = file.read(0, file.size());
  const auto payload = unframed(bytes);
  if (!payload) return std::nullopt;
  return Seen{decode<Holder>(*payload), file.changed()};
} catch (const std::system_error&) {
  return std::nullopt;
}

bool go_together(const Claim& a, const Claim& b) {
  return a.shards == b.shards && a.shard != b.shard && a.plan == b.plan;
}

/// Watches a lease until it is renewed or too old. `now` is by the file server's clock.
bool is_alive(const fs::path& path, const Seen& first, const Holder& self, double now, double expiry) {
  if (first.holder.machine == self.machine) return birth_of(first.holder.process) == first.holder.birth;
  const double age = std::max(now - first.renewed, 0.0);
  for (const Stopwatch watch; age + watch.seconds() < expiry; std::this_thread::sleep_for(milliseconds(100))) {
    stop::check();
    const auto again = look_at(path);
    if (!again) return false;
    if (again->renewed != first.renewed) return true;
  }
  return false;
}

/// A living holder in the way of the lease at `own`. Removes dead ones that are.
std::optional<Holder> rival_of(const fs::path& own, const Holder& self, double expiry) {
  const double now = File::open(own).changed();
  for (const fs::path& path : files_in(own.parent_path(), extension)) {
    const auto seen = look_at(path);
    if (path == own || (seen && go_together(seen->holder.claim, self.claim))) continue;
    if (seen && is_alive(path, *seen, self, now, expiry)) return seen->holder;
    unlink(path.c_str());
  }
  return std::nullopt;
}

}  // namespace

Lease::Lease(const fs::path& folder, const std::string& run, const Claim& claim, double expiry_seconds)
    : path_(folder / (run + std::string(extension))) {
  // Two runs that start together both step back, and the ranks of a killed run outlive their launcher by a moment.
  constexpr double patience_seconds = 2;
  const Holder self = this_process(claim);
  std::random_device jitter;
  for (const Stopwatch watch;; std::this_thread::sleep_for(milliseconds(20 + jitter() % 200))) {
    replace_file(path_, framed(encode(self)));
    const auto rival = rival_of(path_, self, expiry_seconds);
    if (!rival) return;
    unlink(path_.c_str());
    require(
        watch.seconds() < patience_seconds,
        "the folder is in use by process {} on {}; only other shards of the same job and the same split can join it",
        rival->process, rival->host);
  }
}

Lease::~Lease() { unlink(path_.c_str()); }

void Lease::renew() const {
  if (utimensat(AT_FDCWD, path_.c_str(), nullptr, 0) != 0 && errno == ENOENT) {
    throw std::runtime_error("this run was silent for so long that another has taken over its folder");
  }
}

std::vector<std::string> Lease::holders(const fs::path& folder) {
  const std::string machine = this_process({}).machine;
  const double now = std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
  std::vector<std::string> runs;
  for (const fs::path& path : files_in(folder, extension)) {
    const auto seen = look_at(path);
    if (seen && (seen->holder.machine == machine ? birth_of(seen->holder.process) == seen->holder.birth
                                                 : now - seen->renewed < usual_expiry_seconds)) {
      runs.push_back(path.stem().string());
    }
  }
  return runs;
}

}  // namespace graphveil::store
