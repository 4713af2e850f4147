#include "store/hdf5.hpp"

#include <hdf5.h>

#include "graphveil/store/file.hpp"

namespace graphveil::store {
namespace {

struct InMemory {
  static void apply(hid_t list) { H5Pset_fapl_core(list, size_t{1} << 22, false); }
};

struct WithoutLocks {
  static void apply(hid_t list) { H5Pset_file_locking(list, false, true); }
};

}  // namespace

std::string file_image(const std::function<void(HighFive::File&)>& fill) {
  HighFive::FileAccessProps access;
  access.add(InMemory{});
  HighFive::File file(unique_name(), HighFive::File::Truncate, access);
  fill(file);
  file.flush();
  std::string image(std::max<ssize_t>(H5Fget_file_image(file.getId(), nullptr, 0), 0), '\0');
  if (H5Fget_file_image(file.getId(), image.data(), image.size()) <= 0)
    throw std::runtime_error("HDF5 gave no file image");
  return image;
}

HighFive::File open_unlocked(const fs::path& path) {
  HighFive::FileAccessProps access;
  access.add(WithoutLocks{});
  return HighFive::File(path.string(), HighFive::File::ReadOnly, access);
}

}  // namespace graphveil::store
