#include "graphveil/numeric/neighbours.hpp"

#include <algorithm>
#include <numeric>

#include "numeric/screen.hpp"

namespace graphveil::numeric {

Neighbours::Neighbours(std::vector<int> points, int each)
    : queries(std::move(points)), count(each), indices(queries.size() * count), squared_distances(indices.size()) {}

void Neighbours::choose(const Points& points, size_t query, std::span<const int> candidates) {
  std::vector<std::pair<double, int>> near;
  near.reserve(candidates.size());
  for (const int other : candidates) near.emplace_back(points.squared_distance(queries[query], other), other);
  std::ranges::partial_sort(near, near.begin() + static_cast<Index>(count));
  for (size_t k = 0; k < count; ++k)
    std::tie(squared_distances[query * count + k], indices[query * count + k]) = near[k];
}

std::vector<int> indices_in(parallel::Range range) {
  std::vector<int> indices(range.size);
  std::iota(indices.begin(), indices.end(), static_cast<int>(range.first));
  return indices;
}

std::vector<int> own_sample(parallel::Range own, int64_t points, int64_t size) {
  std::vector<int> sample = Random(0, "measured clients").permutation(points);
  sample.resize(std::min(points, size));
  std::erase_if(sample, [&](int point) { return point < own.first || point >= own.first + own.size; });
  std::ranges::sort(sample);
  return sample;
}

Neighbours exact_neighbours(const Points& points, std::vector<int> queries, int count) {
  constexpr Index block = 192, tile = 1024;
  Neighbours found(std::move(queries), count);
  Screen screen(points, indices_in({0, points.size()}));
  for (Index first = 0; first < std::ssize(found.queries); first += block) {
    const auto places = indices_in({0, std::min(block, std::ssize(found.queries) - first)});
    screen.begin(std::span(found.queries).subspan(first, places.size()), count);
    for (Index start = 0; start < points.size(); start += tile)
      screen.compare(places, {start, std::min(tile, points.size() - start)});
    for (const int place : places) found.choose(points, first + place, screen.candidates(place));
  }
  return found;
}

double recall(parallel::Team& team, const Points& truth, const Neighbours& found, std::vector<int> sample, int count) {
  const Neighbours nearest = exact_neighbours(truth, std::move(sample), count);
  std::array<double, 2> hits_and_tries{};
  for (size_t i = 0; i < nearest.queries.size(); ++i) {
    const int query = nearest.queries[i];
    for (const int other :
         found.of(std::ranges::lower_bound(found.queries, query) - found.queries.begin()).first(count)) {
      hits_and_tries[0] += truth.squared_distance(query, other) <= nearest.distances_of(i).back() ? 1 : 0;
      hits_and_tries[1] += 1;
    }
  }
  team.sum(hits_and_tries);
  return hits_and_tries[0] / hits_and_tries[1];
}

}  // namespace graphveil::numeric
