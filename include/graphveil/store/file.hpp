#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

/// Files that outlive a crash. Failures are std::system_error, with the path in the message.
namespace graphveil::store {

namespace fs = std::filesystem;

enum class Readers : uint16_t { owner = 0600, usual = 0666 };

class File {
 public:
  static File open(const fs::path& path);
  /// The file must be new.
  static File create(const fs::path& path, Readers readers = Readers::usual);
  ~File();
  File(const File&) = delete;
  File& operator=(const File&) = delete;

  void append(std::string_view bytes);
  /// Safe beside an `append` on another thread.
  void sync() const;
  [[nodiscard]] uint64_t size() const;
  /// When it was last changed, in seconds by the file server's clock.
  [[nodiscard]] double changed() const;
  /// Fewer bytes where the file ends.
  [[nodiscard]] std::string read(uint64_t offset, uint64_t size) const;

 private:
  File(fs::path path, int flags, Readers readers = Readers::usual);
  void check(bool succeeded, const char* action) const;

  fs::path path_;
  int descriptor_;
};

std::string read_file(const fs::path& path);

/// For a file of settings that the user names. Refuses one that is missing or above 64 MiB.
std::string read_small_file(const fs::path& path);

/// Refuses a path that exists, or lies in no folder.
void check_new(const fs::path& path);

/// Never overwrites, and leaves nothing if it fails.
void create_file(const fs::path& path, std::string_view bytes, Readers readers = Readers::usual);

/// After a crash or a full disk, `path` holds all of its old bytes or all of the new.
void replace_file(const fs::path& path, std::string_view bytes);

/// A hidden new folder in `parent`, which goes with the object.
struct TemporaryFolder {
  explicit TemporaryFolder(const fs::path& parent);
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  fs::path path;
};

/// Removes what killed calls of `replace_file` left in a folder, once it is too old to be a living call's.
void remove_leftovers(const fs::path& folder);

/// The files of a folder that end in `extension`, sorted. A missing folder has none.
std::vector<fs::path> files_in(const fs::path& folder, std::string_view extension);

/// Sixteen hexadecimal digits that no other process draws.
std::string unique_name();

}  // namespace graphveil::store
