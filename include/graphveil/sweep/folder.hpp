#pragma once

#include <optional>
#include <string>
#include <vector>

#include "graphveil/sweep/manifest.hpp"

namespace graphveil::sweep {

struct Status {
  struct Failure {
    std::string message;
    int64_t cells = 0;
    std::string example;
  };

  int64_t cells = 0, done = 0, failed = 0, running = 0, remaining = 0;
  int64_t live_runs = 0;
  std::vector<Failure> failures;  ///< By message, the most frequent first.
  std::vector<std::string> builds;
  std::string progress;  ///< Changes when a task ends or saves a checkpoint.
};

/// A sweep's output folder. docs/formats.md describes its files. Reading is safe at any time.
class Folder {
 public:
  explicit Folder(fs::path root) : root_(std::move(root)) {}

  [[nodiscard]] fs::path state() const { return root_ / "state"; }
  [[nodiscard]] fs::path results() const { return root_ / "results.h5"; }

  /// Refuses a folder with results that a new sweep would overwrite.
  void create() const;

  /// Nothing if there is none, or a damaged one.
  [[nodiscard]] std::optional<Manifest> find_manifest() const;
  [[nodiscard]] Manifest manifest() const;
  void save(const Manifest& manifest) const;

  [[nodiscard]] Status status() const;
  /// From the journals, which may be ahead of results.h5; from results.h5 where only that was kept.
  [[nodiscard]] std::vector<store::Table> tables() const;
  /// Brings results.h5 up to date with the journals.
  // NOLINTNEXTLINE(modernize-use-nodiscard): also called for its effect alone
  std::pair<std::vector<store::Table>, Status> publish() const;

  /// In results.h5, as it is.
  [[nodiscard]] int64_t published_rows() const;
  /// Copies results.h5, and returns the copy's path.
  [[nodiscard]] fs::path back_up() const;

  [[nodiscard]] std::vector<fs::path> checkpoints() const;
  [[nodiscard]] fs::path checkpoint_path(const Digest& task) const;
  /// Empty if there is none, or a damaged one.
  [[nodiscard]] std::string checkpoint(const Digest& task) const;
  void save_checkpoint(const Digest& task, const std::string& bytes) const;

 private:
  [[nodiscard]] Status status_of(const Manifest& listed, const Ledger& ledger) const;
  [[nodiscard]] fs::path manifest_path() const { return state() / "manifest"; }

  fs::path root_;
};

}  // namespace graphveil::sweep
