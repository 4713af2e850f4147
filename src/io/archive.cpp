#include "graphveil/io/archive.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <memory>

#include "graphveil/core/error.hpp"
#include "graphveil/core/stop.hpp"

namespace graphveil::io {
namespace {

namespace fs = std::filesystem;

class Archive {
 public:
  Archive(const fs::path& path, bool packed) : handle_(archive_read_new(), archive_read_free) {
    if (packed) {
      archive_read_support_filter_gzip(handle_.get());
      archive_read_support_format_tar(handle_.get());
      archive_read_support_format_zip_seekable(handle_.get());
    } else {
      archive_read_support_filter_gzip(handle_.get());
      archive_read_support_format_raw(handle_.get());
      archive_read_support_format_empty(handle_.get());
    }
    check(archive_read_open_filename(handle_.get(), path.c_str(), block_bytes));
  }

  /// Moves to the next entry, and returns its name.
  std::optional<std::string> next() {
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(handle_.get(), &entry);
    if (status == ARCHIVE_EOF) return std::nullopt;
    if (status != ARCHIVE_WARN) check(status);  // a warning here is about the name's encoding
    const char* name = archive_entry_pathname(entry);
    return name == nullptr ? "" : name;
  }

  void read(const std::function<void(std::string_view)>& use) {
    std::string block(block_bytes, '\0');
    while (const auto size = check(archive_read_data(handle_.get(), block.data(), block.size()))) {
      stop::check();
      use({block.data(), static_cast<size_t>(size)});
    }
  }

 private:
  static constexpr size_t block_bytes = size_t{1} << 18;

  la_ssize_t check(la_ssize_t status) {
    if (status >= 0) return status;
    const char* reason = archive_error_string(handle_.get());
    refuse("cannot be read: {}", reason == nullptr ? "it is damaged" : reason);
  }

  std::unique_ptr<archive, int (*)(archive*)> handle_;
};

BlockFile entry_of(const fs::path& path, bool packed, int index, std::string name) {
  return {std::move(name), [=](const auto& use) {
            Archive archive(path, packed);
            for (int skipped = 0; skipped < index; ++skipped) archive.next();
            if (archive.next()) archive.read(use);
          }};
}

}  // namespace

std::vector<BlockFile> files_in(const fs::path& path) {
  std::vector<BlockFile> files;
  if (fs::is_directory(path)) {
    // An unpacked archive nests its files one folder down, and PyTorch Geometric two.
    for (auto entry = fs::recursive_directory_iterator(path); entry != fs::recursive_directory_iterator(); ++entry) {
      if (entry.depth() >= 2) entry.disable_recursion_pending();
      if (entry->is_regular_file()) files.push_back(open_file(entry->path()));
    }
    return files;
  }
  Archive archive(path, true);
  for (int index = 0; const auto name = archive.next(); ++index) {
    files.push_back(entry_of(path, true, index, path.string() + "/" + fs::path(*name).lexically_normal().string()));
  }
  return files;
}

BlockFile open_file(const fs::path& path) { return entry_of(path, false, 0, path.string()); }

bool holds_graphs(const fs::path& path) { return fs::is_directory(path) || lower(path.extension().string()) == ".zip"; }

bool holds_edge_file(const fs::path& folder) {
  return std::ranges::any_of(files_in(folder),
                             [](const BlockFile& file) { return lower(file.name).ends_with("_a.txt"); });
}

GraphSet read_graphs(const fs::path& path, TuDetails* details) {
  require(holds_graphs(path), "{} is not a graph data set: expected a TU folder or a .zip file", path.string());
  return parse_tu(located(path.string(), [&] { return files_in(path); }), path.string(), details);
}

}  // namespace graphveil::io
