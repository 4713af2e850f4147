#include "graphveil/sweep/ledger.hpp"

#include "graphveil/core/bytes.hpp"
#include "graphveil/core/error.hpp"
#include "graphveil/store/frames.hpp"

namespace graphveil::sweep {
namespace {

constexpr const char* journal_extension = ".journal";
constexpr const char* artefacts_extension = ".artefacts";

/// Each frame stands alone, so that a damaged one takes no other with it. The file's name has the rest:
/// NUMBER-BUILD-RUN.journal.
struct Frame {
  int version = state_version;
  std::vector<Entry> entries;

  void fields(auto& visit) { visit(version, entries); }
};

std::string next_name(const fs::path& state, const std::string& build, const std::string& run) {
  const std::vector<fs::path> earlier = store::files_in(state, journal_extension);
  const double last = earlier.empty() ? 0 : to_number(split(earlier.back().stem().string(), '-')[0]).value_or(0);
  return formatted("{:08.0f}-{}-{}", last + 1, build, run);
}

}  // namespace

void check_state_version(int version, const fs::path& file) {
  if (version > state_version) refuse("{} has format version {}, and needs a newer graphveil", file.string(), version);
}

Ledger::Ledger(fs::path state) : state_(std::move(state)) {
  for (const fs::path& path : store::files_in(state_, journal_extension)) {
    const std::string name = path.stem().string();
    const auto parts = split(name, '-');
    begin_run({name, std::string(parts.size() == 3 ? parts[1] : "unknown")});
    store::for_each_frame(store::read_file(path), [&](std::string_view payload) {
      check_state_version(decode<int>(payload), path);
      for (Entry& entry : decode<Frame>(payload).entries) enter(std::move(entry));
    });
  }
}

const Entry* Ledger::find(const Digest& task) const {
  const auto match = entries_.find(task);
  return match == entries_.end() ? nullptr : &match->second;
}

std::optional<std::string> Ledger::artefact(const Entry& entry) const {
  if (entry.artefact_size == 0) return "";
  const fs::path path = state_ / (run_of(entry).name + artefacts_extension);
  if (!fs::exists(path)) return std::nullopt;
  const std::string frame = store::File::open(path).read(entry.artefact_offset, entry.artefact_size);
  return std::optional<std::string>(store::unframed(frame));
}

void Ledger::enter(Entry entry) {
  if (entry.event == Event::released) {
    entries_.erase(entry.task);
    return;
  }
  entry.run = static_cast<int>(runs_.size()) - 1;
  Entry& slot = entries_[entry.task];
  slot = std::move(entry);
}

Journal::Journal(const fs::path& state, const std::string& run, const std::string& build, Ledger& ledger)
    : name_(next_name(state, build, run)),
      entries_(store::File::create(state / (name_ + journal_extension))),
      artefacts_(store::File::create(state / (name_ + artefacts_extension))),
      ledger_(ledger) {
  store::File::open(state).sync();
  ledger_.begin_run({name_, build});
}

void Journal::write(std::vector<Entry> entries) {
  Frame frame{.entries = std::move(entries)};
  entries_.append(store::framed(encode(frame)));
  unsynced_ = true;
  for (Entry& entry : frame.entries) ledger_.enter(std::move(entry));
}

void Journal::write(Entry entry, std::string_view artefact) {
  if (!artefact.empty()) {
    const std::string frame = store::framed(artefact);
    artefacts_.append(frame);
    entry.artefact_offset = std::exchange(artefacts_size_, artefacts_size_ + frame.size());
    entry.artefact_size = frame.size();
  }
  write(std::vector{std::move(entry)});
}

void Journal::sync() {
  if (!unsynced_.exchange(false)) return;
  artefacts_.sync();
  entries_.sync();
}

uint64_t journal_bytes(const fs::path& state) {
  uint64_t bytes = 0;
  for (const fs::path& path : store::files_in(state, journal_extension)) bytes += store::File::open(path).size();
  return bytes;
}

}  // namespace graphveil::sweep
