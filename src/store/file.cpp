#include "graphveil/store/file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <random>
#include <system_error>

#include "graphveil/core/error.hpp"

namespace graphveil::store {

File::File(fs::path path, int flags, Readers readers)
    : path_(std::move(path)), descriptor_(::open(path_.c_str(), flags | O_CLOEXEC, static_cast<mode_t>(readers))) {
  check(descriptor_ >= 0, "open");
}

File::~File() { close(descriptor_); }

File File::open(const fs::path& path) { return {path, O_RDONLY}; }
File File::create(const fs::path& path, Readers readers) { return {path, O_WRONLY | O_CREAT | O_EXCL, readers}; }

void File::check(bool succeeded, const char* action) const {
  if (succeeded) return;
  const int cause = errno;
  throw std::system_error(cause, std::generic_category(), formatted("cannot {} {}", action, path_.string()));
}

void File::append(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor_, bytes.data(), bytes.size());
    check(written >= 0, "write");
    bytes.remove_prefix(written);
  }
}

// Some file systems cannot sync a folder, and say EINVAL.
void File::sync() const { check(fsync(descriptor_) == 0 || errno == EINVAL, "write"); }

uint64_t File::size() const {
  struct stat status{};
  check(fstat(descriptor_, &status) == 0, "read");
  return status.st_size;
}

double File::changed() const {
  struct stat status{};
  check(fstat(descriptor_, &status) == 0, "read");
  return static_cast<double>(status.st_mtim.tv_sec) + 1e-9 * static_cast<double>(status.st_mtim.tv_nsec);
}

std::string File::read(uint64_t offset, uint64_t size) const {
  std::string bytes(size, '\0');
  size_t filled = 0;
  for (ssize_t got = 1; got > 0 && filled < size; filled += got) {
    got = pread(descriptor_, bytes.data() + filled, size - filled, static_cast<off_t>(offset + filled));
    check(got >= 0, "read");
  }
  bytes.resize(filled);
  return bytes;
}

std::string read_file(const fs::path& path) {
  const File file = File::open(path);
  return file.read(0, file.size());
}

std::string read_small_file(const fs::path& path) {
  require(fs::is_regular_file(path), "{}: no such file", path.string());
  require(fs::file_size(path) <= uint64_t{1} << 26, "{} is too large to be the file that is due here", path.string());
  return read_file(path);
}

void check_new(const fs::path& path) {
  require(!fs::exists(fs::symlink_status(path)), "{} exists already, and is never overwritten", path.string());
  require(fs::is_directory(fs::absolute(path).parent_path()), "the folder of {} does not exist", path.string());
}

void create_file(const fs::path& path, std::string_view bytes, Readers readers) {
  check_new(path);
  File file = File::create(path, readers);
  try {
    file.append(bytes);
    file.sync();
  } catch (const std::system_error&) {
    unlink(path.c_str());
    throw;
  }
}

void replace_file(const fs::path& path, std::string_view bytes) {
  const fs::path part = path.parent_path() / formatted(".{}.{}.part", path.filename().string(), unique_name());
  try {
    File file = File::create(part);
    file.append(bytes);
    file.sync();
    fs::rename(part, path);
  } catch (const std::system_error&) {
    unlink(part.c_str());
    throw;
  }
  File::open(fs::absolute(path).parent_path()).sync();
}

TemporaryFolder::TemporaryFolder(const fs::path& parent) : path(parent / (".graphveil-" + unique_name())) {
  fs::create_directories(path);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path, ignored);
}

void remove_leftovers(const fs::path& folder) {
  const auto long_ago = fs::file_time_type::clock::now() - std::chrono::hours(1);
  for (const fs::path& part : files_in(folder, ".part")) {
    const bool ours = part.filename().string().starts_with('.') && part.stem().extension().string().size() == 17;
    std::error_code gone;
    if (ours && fs::last_write_time(part, gone) < long_ago) fs::remove(part, gone);
  }
}

std::vector<fs::path> files_in(const fs::path& folder, std::string_view extension) {
  std::vector<fs::path> paths;
  if (!fs::exists(folder)) return paths;
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (entry.path().extension() == extension) paths.push_back(entry.path());
  }
  std::ranges::sort(paths);
  return paths;
}

std::string unique_name() {
  std::random_device source("/dev/urandom");
  return formatted("{:08x}{:08x}", source(), source());
}

}  // namespace graphveil::store
