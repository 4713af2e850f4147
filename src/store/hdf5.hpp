#pragma once

#include <filesystem>
#include <functional>
#include <highfive/highfive.hpp>

namespace graphveil::store {

/// The bytes of the file that `fill` makes. HDF5 cannot close a file on a full disk, so it is built in memory.
std::string file_image(const std::function<void(HighFive::File&)>& fill);

/// For a file that is never changed in place, and so needs none of the locks that some NFS and Lustre mounts lack.
HighFive::File open_unlocked(const std::filesystem::path& path);

}  // namespace graphveil::store
