#include "graphveil/sites/share.hpp"

#include "graphveil/core/error.hpp"
#include "graphveil/store/digest.hpp"
#include "graphveil/store/file.hpp"
#include "store/hdf5.hpp"

namespace graphveil::sites {
namespace {

using namespace HighFive;

constexpr int64_t share_version = 1;

void for_each_attribute(auto& share, const auto& visit) {
  visit("share_id", share.id);
  visit("key_tag", share.key_tag);
  visit("columns_tag", share.columns_tag);
  visit("scaling_tag", share.scaling_tag);
  visit("dimension", share.features);
  visit("simplex_radius", share.radius);
  visit("epsilon", share.epsilon);
  visit("delta", share.delta);
}

/// It follows the HDF5 data, which the library then never has to parse when damaged.
std::string checksum_of(std::string_view bytes) { return store::digest_of(bytes).hex(); }

bool is_whole(std::string_view bytes) {
  const size_t end = bytes.size() - std::min(bytes.size(), checksum_of("").size());
  return bytes.substr(end) == checksum_of(bytes.substr(0, end));
}

}  // namespace

std::string encode_share(const Share& share) {
  std::string bytes = store::file_image([&](File& file) {
    file.createAttribute("format_version", share_version);
    for_each_attribute(share, [&](const char* name, const auto& value) { file.createAttribute(name, value); });
    const DataSpace shape(static_cast<size_t>(share.distances.rows()), static_cast<size_t>(share.distances.cols()));
    file.createDataSet<double>("distances", shape).write_raw(share.distances.data());
    if (!share.own_distances.empty()) file.createDataSet("own_distances", share.own_distances);
  });
  bytes += checksum_of(bytes);
  return bytes;
}

Share read_share(const std::filesystem::path& path) try {
  require(std::filesystem::is_regular_file(path), "{}: no such file", path.string());
  require(is_whole(store::read_file(path)), "{} is damaged, or is no share: its checksum is wrong", path.string());
  const SilenceHDF5 quiet;
  const File file = store::open_unlocked(path);
  require(file.getAttribute("format_version").read<int64_t>() <= share_version, "{} needs a newer graphveil",
          path.string());
  Share share;
  for_each_attribute(share, [&](const char* name, auto& value) { file.getAttribute(name).read(value); });
  const DataSet distances = file.getDataSet("distances");
  const std::vector<size_t> shape = distances.getDimensions();
  if (file.exist("own_distances")) file.getDataSet("own_distances").read(share.own_distances);
  require(shape.size() == 2 && shape[0] > 0 && shape[1] > 1 &&
              (share.own_distances.empty() || share.own_distances.size() == shape[0] * (shape[0] - 1) / 2),
          "{} is damaged: its distances have the wrong shape", path.string());
  share.distances.resize(static_cast<numeric::Index>(shape[0]), static_cast<numeric::Index>(shape[1]));
  distances.read_raw(share.distances.data());
  return share;
} catch (const Exception& error) {
  refuse("{} is damaged: {}", path.string(), error.what());
}

}  // namespace graphveil::sites
