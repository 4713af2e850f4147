// An inverted-file search. FAISS makes the cells and finds each query's nearest ones. Its own scan takes one query at a
// time, and is bound by memory; here all the queries that visit a cell meet it in one matrix product.
#include <faiss/Clustering.h>
#include <faiss/IndexFlat.h>

#include <algorithm>

#include "graphveil/core/error.hpp"
#include "graphveil/core/stop.hpp"
#include "graphveil/numeric/neighbours.hpp"
#include "numeric/screen.hpp"

namespace graphveil::numeric {
namespace {

// A query meets a fixed number of points, which keeps its time nearly constant.
constexpr Index points_met = 12800;
constexpr Index fewest_in_a_cell = 400;
constexpr Index fewest_visits = 8;
constexpr Index training_points_for_a_cell = 24;

using Visits = Eigen::Matrix<int, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// The cells nearest to each point of `own`, nearest first.
Visits plan_visits(const Points& points, parallel::Range own, Index cells) {
  const double scale = 1 / std::sqrt(points.norms().maxCoeff() + 1e-300);
  const auto width = static_cast<int>(points.coordinates().cols());
  std::vector<int> sample = Random(0, "cells").permutation(points.size());
  sample.resize(std::min(points.size(), training_points_for_a_cell * cells));
  faiss::IndexFlatL2 centres(width);
  faiss::Clustering k_means(width, static_cast<int>(cells));
  k_means.niter = 5;
  k_means.min_points_per_centroid = 1;
  k_means.train(std::ssize(sample),
                Singles((scale * points.coordinates()(sample, Eigen::placeholders::all)).cast<float>()).data(),
                centres);

  constexpr Index batch = 4096;
  Visits visits(own.size, std::min(cells, std::max(points_met * cells / points.size(), fewest_visits)));
  std::vector<float> distances(batch * visits.cols());
  std::vector<faiss::idx_t> nearest(distances.size());
  for (Index first = 0; first < own.size; first += batch) {
    stop::check();
    const Singles rows =
        (scale * points.coordinates().middleRows(own.first + first, std::min(batch, own.size - first))).cast<float>();
    centres.search(rows.rows(), rows.data(), visits.cols(), distances.data(), nearest.data());
    std::copy_n(nearest.begin(), rows.rows() * visits.cols(), &visits(first, 0));
  }
  return visits;
}

/// The points, cell by cell.
struct Cells {
  Cells(const std::vector<int>& cell_of, Index count) : order(indices_in({0, std::ssize(cell_of)})), runs(count) {
    std::ranges::stable_sort(order, {}, [&](int point) { return cell_of[point]; });
    for (const int cell : cell_of) ++runs[cell].size;
    for (size_t cell = 1; cell < runs.size(); ++cell) runs[cell].first = runs[cell - 1].first + runs[cell - 1].size;
  }

  std::vector<int> order;
  std::vector<parallel::Range> runs;
};

/// `batch` has places in `visits`. A query's own cell comes first, which rules out most points of the others.
void visit(Screen& screen, const Cells& cells, const Visits& visits, std::span<const int> batch) {
  constexpr size_t block = 128;
  constexpr Index tile = 1024;
  for (const auto& [from, to] : {std::pair<Index, Index>{0, 1}, {1, visits.cols()}}) {
    std::vector<std::vector<int>> visitors(cells.runs.size());
    for (int place = 0; place < std::ssize(batch); ++place) {
      for (Index k = from; k < to; ++k) visitors[visits(batch[place], k)].push_back(place);
    }
    for (size_t cell = 0; cell < visitors.size(); ++cell) {
      const auto [start, size] = cells.runs[cell];
      for (size_t first = 0; first < visitors[cell].size(); first += block) {
        const auto places = std::span(visitors[cell]).subspan(first, std::min(block, visitors[cell].size() - first));
        for (Index done = 0; done < size; done += tile)
          screen.compare(places, {start + done, std::min(tile, size - done)});
      }
    }
  }
}

}  // namespace

Neighbours approximate_neighbours(parallel::Team& team, const Points& points, int count) {
  const parallel::Range own = team.share(points.size());
  if (points.is_corrected()) return exact_neighbours(points, indices_in(own), count);  // known pairs limit their number
  const Index cell_count = std::min(points.size() / fewest_in_a_cell + 1, static_cast<Index>(std::sqrt(points.size())));
  const Visits visits = plan_visits(points, own, cell_count);
  Neighbours found(indices_in(own), count);
  found.cells.assign(visits.col(0).begin(), visits.col(0).end());
  const Cells cells(team.gather(found.cells), cell_count);
  Screen screen(points, cells.order);

  constexpr size_t batch_size = 16384;
  const std::vector<int> order = Cells(found.cells, cell_count).order;
  for (size_t first = 0; first < order.size(); first += batch_size) {
    const auto batch = std::span(order).subspan(first, std::min(batch_size, order.size() - first));
    std::vector<int> queries(batch.size());
    std::ranges::transform(batch, queries.begin(), [&](int place) { return found.queries[place]; });
    screen.begin(queries, count);
    visit(screen, cells, visits, batch);
    for (int place = 0; place < std::ssize(batch); ++place) {
      const std::vector<int> candidates = screen.candidates(place);
      require(std::ssize(candidates) >= count,
              "the approximate search meets fewer than {} points for a client; use the exact one", count);
      found.choose(points, batch[place], candidates);
    }
  }
  return found;
}

}  // namespace graphveil::numeric
