#include "graphveil/sweep/folder.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "graphveil/core/bytes.hpp"
#include "graphveil/core/error.hpp"
#include "graphveil/store/frames.hpp"
#include "graphveil/store/lease.hpp"
#include "graphveil/store/results.hpp"

namespace graphveil::sweep {
namespace {

/// The content of a file of one frame that starts with the format version.
template <class Content>
std::optional<Content> load(const fs::path& path) {
  if (!fs::exists(path)) return std::nullopt;
  const std::string bytes = store::read_file(path);
  const auto payload = store::unframed(bytes);
  if (!payload) return std::nullopt;
  check_state_version(decode<int>(*payload), path);
  return decode<Content>(*payload);
}

}  // namespace

void Folder::create() const {
  require(!fs::exists(results()) || fs::exists(state()),
          "{} has no state folder beside it, so a sweep would overwrite it; choose another folder", results().string());
  std::error_code error;
  fs::create_directories(state(), error);
  require(!error, "cannot create {}: {}", state().string(), error.message());
  store::remove_leftovers(root_);
  store::remove_leftovers(state());
}

std::optional<Manifest> Folder::find_manifest() const { return load<Manifest>(manifest_path()); }

Manifest Folder::manifest() const {
  require(fs::exists(manifest_path()), "{} holds no sweep", root_.string());
  std::optional<Manifest> found = find_manifest();
  if (!found) refuse("{} is damaged; running a job again restores that job's cells", manifest_path().string());
  return std::move(*found);
}

void Folder::save(const Manifest& manifest) const {
  const std::string bytes = store::framed(encode(manifest));
  if (!fs::exists(manifest_path()) || store::read_file(manifest_path()) != bytes)
    store::replace_file(manifest_path(), bytes);
}

Status Folder::status() const {
  const Manifest listed = manifest();
  return status_of(listed, Ledger(state()));
}

Status Folder::status_of(const Manifest& listed, const Ledger& ledger) const {
  const std::vector<std::string> live = store::Lease::holders(state());
  Status status;
  status.cells = std::ssize(listed.cells);
  status.live_runs = std::ssize(live);
  std::map<std::string, Status::Failure> failures;
  std::set<std::string> builds;
  int64_t ended = 0;
  for (const Cell& cell : listed.cells) {
    bool running = false;
    for (const Cell::Part& part : cell.parts) {
      const Entry* entry = ledger.find(part.task);
      if (entry == nullptr) continue;
      const Run& run = ledger.run_of(*entry);
      if (entry->event == Event::started) {
        running |= std::ranges::any_of(live, [&](const std::string& name) { return run.name.ends_with(name); });
      } else {
        builds.insert(run.build);
        ++ended;
      }
    }
    const Standing standing = standing_of(cell, ledger);
    if (!standing.finished) {
      ++(running ? status.running : status.remaining);
    } else if (standing.failure == nullptr) {
      ++status.done;
    } else {
      ++status.failed;
      Status::Failure& failure = failures[standing.failure->detail];
      if (failure.cells == 0) failure = {standing.failure->detail, 0, listed.describe(cell)};
      ++failure.cells;
    }
  }
  for (auto& entry : failures) status.failures.push_back(std::move(entry.second));
  std::ranges::stable_sort(status.failures, std::greater(), &Status::Failure::cells);
  status.builds.assign(builds.begin(), builds.end());

  Encoder marks;
  marks(ended);
  std::error_code gone;
  for (const fs::path& path : checkpoints()) marks(fs::last_write_time(path, gone).time_since_epoch().count());
  status.progress = store::digest_of(marks.bytes).hex();
  return status;
}

std::vector<store::Table> Folder::tables() const {
  if (fs::is_regular_file(root_)) return store::read_results(root_);
  if (!fs::exists(manifest_path()) && fs::exists(results())) return store::read_results(results());
  const Manifest listed = manifest();
  return tables_of(listed, Ledger(state()));
}

std::pair<std::vector<store::Table>, Status> Folder::publish() const {
  for (;;) {
    const uint64_t bytes = journal_bytes(state());
    Manifest listed = manifest();
    const Ledger ledger(state());
    std::vector<store::Table> all = tables_of(listed, ledger);
    std::string hashes;
    for (const DataSet& set : listed.data) hashes += formatted("{}  {}\n", set.hash, set.name);
    listed.attributes.set("data_hashes", hashes);
    store::write_results(results(), all, listed.attributes);
    // This file may have replaced a fuller one from a shard that ended meanwhile. A living run will publish again.
    if (!store::Lease::holders(state()).empty() || journal_bytes(state()) == bytes)
      return {std::move(all), status_of(listed, ledger)};
  }
}

int64_t Folder::published_rows() const { return fs::exists(results()) ? store::count_rows(results()) : 0; }

fs::path Folder::back_up() const {
  const std::string bytes = store::read_file(results());
  fs::path copy = root_ / formatted("results-{:.8}.h5", store::digest_of(bytes).hex());
  store::replace_file(copy, bytes);
  return copy;
}

std::vector<fs::path> Folder::checkpoints() const { return store::files_in(state(), ".checkpoint"); }

fs::path Folder::checkpoint_path(const Digest& task) const { return state() / (task.hex() + ".checkpoint"); }

std::string Folder::checkpoint(const Digest& task) const {
  auto saved = load<std::pair<int, std::string>>(checkpoint_path(task));
  return saved ? std::move(saved->second) : "";
}

void Folder::save_checkpoint(const Digest& task, const std::string& bytes) const {
  store::replace_file(checkpoint_path(task), store::framed(encode(state_version, bytes)));
}

}  // namespace graphveil::sweep
