#include "graphveil/sites/server.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "graphveil/cluster/cluster.hpp"
#include "graphveil/core/error.hpp"
#include "graphveil/numeric/petsc.hpp"
#include "graphveil/ppda/exchange.hpp"
#include "graphveil/sites/share.hpp"
#include "graphveil/store/digest.hpp"
#include "graphveil/store/file.hpp"

namespace graphveil::sites {
namespace {

namespace fs = std::filesystem;
using namespace numeric;

/// A share without its distances.
struct Entry {
  fs::path path;
  Share share;
  int64_t first, rows, anchors, pairs;
  uint64_t sum = 0;              ///< Of its rows' hashes.
  std::vector<uint64_t> hashes;  ///< Of its distinct rows, sorted.

  Entry(fs::path file, int64_t rows_before)
      : path(std::move(file)),
        share(read_share(path)),
        first(rows_before),
        rows(share.distances.rows()),
        anchors(share.distances.cols()),
        pairs(std::ssize(share.own_distances)) {
    for (const auto row : share.distances.rowwise())
      hashes.push_back(store::digest_of({reinterpret_cast<const char*>(row.data()), anchors * sizeof(double)}).low);
    sum = std::reduce(hashes.begin(), hashes.end());
    std::ranges::sort(hashes);
    hashes.erase(std::ranges::unique(hashes).begin(), hashes.end());
    share.distances = {};
    share.own_distances = std::vector<double>();
  }
};

void check_together(const Entry& earlier, const Entry& later) {
  const std::string both = formatted("{} and {}", earlier.path.string(), later.path.string());
  const Share& first = earlier.share;
  const Share& second = later.share;
  require(first.id != second.id, "{} are one share, given twice", both);
  require(first.key_tag == second.key_tag, "{} were made with different keys", both);
  require(first.columns_tag == second.columns_tag,
          "{} were made from different columns; a schema in the key fixes them for all sites", both);
  require(first.scaling_tag == second.scaling_tag && earlier.anchors == later.anchors,
          "{} were made with different scaling or anchors: a site has edited its copy of the key", both);
  // Rows recur by chance only where they also recur within a site.
  std::vector<uint64_t> common;
  std::ranges::set_intersection(earlier.hashes, later.hashes, std::back_inserter(common));
  const bool varied =
      10 * std::ssize(earlier.hashes) > 9 * earlier.rows && 10 * std::ssize(later.hashes) > 9 * later.rows;
  const int64_t fewer = std::min(earlier.rows, later.rows);
  require(earlier.sum != later.sum && (!varied || fewer < 10 || 2 * std::ssize(common) <= fewer),
          "{} have {} rows in common: one table was shared twice", both, common.size());
}

std::vector<Entry> survey(const std::vector<fs::path>& paths) {
  std::vector<Entry> entries;
  int64_t rows = 0;
  int64_t pairs = 0;
  for (const fs::path& path : paths) {
    Entry entry(path, rows);
    for (const Entry& earlier : entries) check_together(earlier, entry);
    rows += entry.rows;
    pairs += entry.anchors > entry.share.features ? 0 : entry.pairs;
    require(rows <= ppda::most_clients && pairs <= static_cast<int64_t>(ppda::most_pairs),
            "with {}, the shares pass the limit of {} rows or {:.0f} distances between them", path.string(),
            ppda::most_clients, ppda::most_pairs);
    entries.push_back(std::move(entry));
  }
  return entries;
}

/// This rank's part of the rows. Anchors that span every feature leave nothing for a site's own distances to add.
ppda::Observations observe(const parallel::Team& team, const std::vector<Entry>& entries) {
  const int64_t clients = entries.back().first + entries.back().rows;
  ppda::Observations seen{clients, team.share(clients), {}, {}};
  seen.distances.resize(seen.own.size, entries[0].anchors);
  for (const Entry& entry : entries) {
    const int64_t first = std::max(entry.first, seen.own.first);
    const int64_t size = std::min(entry.first + entry.rows, seen.own.first + seen.own.size) - first;
    if (size <= 0) continue;
    const Share share = read_share(entry.path);
    require(share.id == entry.share.id, "{} changed while it was read", entry.path.string());
    seen.distances.middleRows(first - seen.own.first, size) = share.distances.middleRows(first - entry.first, size);
    if (entry.pairs == 0 || entry.anchors > share.features) continue;
    for (int64_t row = first - entry.first; row < first - entry.first + size; ++row) {
      for (int64_t other = 0; other < entry.rows; ++other) {
        if (other == row) continue;
        const auto [low, high] = std::minmax(row, other);
        seen.pairs.push_back({static_cast<int>(entry.first + row), static_cast<int>(entry.first + other),
                              share.own_distances[high * (high - 1) / 2 + low]});
      }
    }
  }
  return seen;
}

Points place(parallel::Team& team, const std::vector<Entry>& entries, const Record& settings, Record& metrics) {
  const Entry& model = entries[0];
  ppda::Messages messages = ppda::blind_messages(model.anchors, model.share.features, model.share.radius);
  messages.first = observe(team, entries);
  Record all = settings_for(ppda::embedding_parameters());
  all.set_all(settings);
  Points points = ppda::embed(team, messages, all, {}, metrics);
  // Equal rows of two sites differ by this much, after distances the size of the simplex.
  points.blur(16 * std::numeric_limits<double>::epsilon() * model.share.radius * std::sqrt(model.share.features + 1));
  return points;
}

void write_results(const std::vector<Entry>& entries, const std::vector<int>& labels,
                   const std::vector<fs::path>& paths, const fs::path& output) {
  const std::string header = "share,row,cluster\n";
  std::string all = header;
  for (size_t i = 0; i < entries.size(); ++i) {
    std::string own;
    for (int64_t row = 0; row < entries[i].rows; ++row)
      own += formatted("{},{},{}\n", entries[i].share.id, row, labels[entries[i].first + row]);
    store::create_file(paths[i], header + own);
    all += own;
  }
  store::create_file(output, all);
}

}  // namespace

Parameters server_parameters() {
  Parameters all = cluster::parameters() + Parameters{seed_parameter(), ppda::petsc_parameter()};
  std::ranges::find(all, "clusters", &Parameter::name)->help = "how many to find";
  return all;
}

Served cluster_shares(parallel::Team& team, const std::vector<fs::path>& shares, const Record& settings,
                      const fs::path& output) {
  require(settings.count("clusters") > 0, "--clusters is missing: say how many to find");
  const std::vector<Entry> entries = survey(shares);
  const int64_t rows = entries.back().first + entries.back().rows;
  Served served{{{"shares", std::ssize(shares)}, {"rows", rows}, {"clusters", settings.at("clusters")}}, {}};
  store::check_new(output);
  for (const fs::path& share : shares) {
    served.results.push_back(output.parent_path() / formatted("{}-{}-{}.csv", output.stem().string(),
                                                              served.results.size() + 1, share.stem().string()));
    store::check_new(served.results.back());
  }
  const cluster::Options options(settings, rows, 0);
  set_petsc_options(settings.text("petsc_options"));
  Record solving;
  const cluster::Clustering clustering =
      cluster::cluster_points(team, place(team, entries, settings, solving), options);
  served.metrics.set_all({{"solver_used", solving.at("solver_used")},
                          {"neighbour_recall", clustering.neighbour_recall},
                          {"remarks", join(clustering.remarks, "; ")}});
  team.check();
  if (team.rank() == 0) write_results(entries, clustering.groups.labels, served.results, output);
  return served;
}

}  // namespace graphveil::sites
