#include "graphveil/ppda/measures.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "graphveil/core/stop.hpp"

namespace graphveil::ppda {

using namespace numeric;

double relative_error(parallel::Team& team, const Points& truth, const Points& estimate, std::span<const int> sample) {
  constexpr Index tile = 256;
  std::array sums = {0.0, 0.0};
  for (size_t start = 0; start < sample.size(); start += tile) {
    const auto columns = sample.subspan(start, std::min<size_t>(tile, sample.size() - start));
    for (Index first = 0; first < truth.size(); first += tile) {
      stop::check();
      const parallel::Range rows{first, std::min(tile, truth.size() - first)};
      const Matrix squares = truth.squared_distances(rows, columns);
      sums[0] += (estimate.squared_distances(rows, columns).cwiseSqrt() - squares.cwiseSqrt()).squaredNorm();
      sums[1] += squares.sum();
    }
  }
  team.sum(sums);
  return std::sqrt(sums[0] / sums[1]);
}

}  // namespace graphveil::ppda
