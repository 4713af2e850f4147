#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "graphveil/store/digest.hpp"
#include "graphveil/store/file.hpp"

/// What happened to each task. Every run appends to a journal of its own, and the last word on a task stands.
namespace graphveil::sweep {

namespace fs = std::filesystem;
using store::Digest;

/// Of the journals, the manifest and checkpoints.
constexpr int state_version = 1;

/// Refuses state from a later release.
void check_state_version(int version, const fs::path& file);

enum class Event : uint8_t {
  started = 0,
  released = 1,  ///< Stopped on request, or dropped by `--redo`: as if it had never started.
  done = 2,
  failed = 3,
  crashed = 4,  ///< Failed, by killing its process.
};

struct Entry {
  Event event = Event::released;
  Digest task;
  double seconds = 0;
  std::string detail =
      {};          ///< done: the encoded metrics. failed, crashed: the message. started: the checkpoint's hash.
  int deaths = 0;  ///< started: runs in a row that died while this task ran alone, from this checkpoint.
  uint64_t artefact_offset = 0, artefact_size = 0;
  int run = 0;  ///< An index into `Ledger::runs`; not stored.

  [[nodiscard]] bool failed() const { return event == Event::failed || event == Event::crashed; }
  void fields(auto& visit) { visit(event, task, seconds, detail, deaths, artefact_offset, artefact_size); }
};

struct Run {
  std::string name;
  std::string build;
};

class Ledger {
 public:
  /// Reads all the journals in a sweep's state folder, also while they grow.
  explicit Ledger(fs::path state);

  /// Null for a task that has not started, or was released.
  [[nodiscard]] const Entry* find(const Digest& task) const;
  /// Nothing if it is damaged or gone.
  [[nodiscard]] std::optional<std::string> artefact(const Entry& entry) const;
  [[nodiscard]] const Run& run_of(const Entry& entry) const { return runs_[entry.run]; }

  /// These two change this object only. Entries belong to the run that was begun last.
  void begin_run(Run run) { runs_.push_back(std::move(run)); }
  void enter(Entry entry);

 private:
  fs::path state_;
  std::vector<Run> runs_;
  std::unordered_map<Digest, Entry, Digest::Hash> entries_;
};

/// The writing end, for one run. It keeps a ledger up to date with what it writes.
class Journal {
 public:
  /// Its name sorts after those of all earlier runs.
  Journal(const fs::path& state, const std::string& run, const std::string& build, Ledger& ledger);

  /// The entries are in the file when this returns, and a crash leaves all of them or none.
  void write(std::vector<Entry> entries);
  void write(Entry entry, std::string_view artefact = {});
  /// Brings what is written to the disk. Safe on another thread.
  void sync();

 private:
  std::string name_;
  store::File entries_, artefacts_;
  uint64_t artefacts_size_ = 0;
  std::atomic<bool> unsynced_ = false;
  Ledger& ledger_;
};

/// Changes whenever a journal grows.
uint64_t journal_bytes(const fs::path& state);

}  // namespace graphveil::sweep
