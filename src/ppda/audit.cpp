#include "graphveil/ppda/audit.hpp"

#include "graphveil/core/text.hpp"

namespace graphveil::ppda {
namespace {

using namespace numeric;

/// The rows in a frame of their own, as classical scaling gets them from all their distances.
Matrix from_own_distances(const Matrix& rows) {
  const Svd svd = reduced_svd(centred(rows));
  return svd.values.size() > 0 ? Matrix(svd.left * svd.values.asDiagonal()) : Matrix::Zero(rows.rows(), 1);
}

Recovery best_of(const Sight& sight, bool own_distances, Recovery best, const auto& attack) {
  const auto consider = [&](const Matrix& seen) {
    Recovery recovery = attack(seen);
    if (recovery.share > best.share) best = std::move(recovery);
  };
  consider(sight.seen);
  if (own_distances) consider(from_own_distances(sight.rows));
  return best;
}

Recovery by_axes(const Sight& sight, bool own_distances, Recovery otherwise) {
  return best_of(sight, own_distances, std::move(otherwise),
                 [&](const Matrix& seen) { return recover_by_axes(sight.rows, seen); });
}

}  // namespace

Recovery exposure_of(const Sight& sight, bool own_distances) {
  return own_distances ? by_axes(sight, true, sight.exposure()) : sight.exposure();
}

Recovery with_known_rows(const Sight& sight, bool own_distances, const Recovery& without, Index count, int64_t seed) {
  const Index known = std::min(count, sight.rows.rows() - 1);
  if (known == 0) return without;
  return best_of(sight, own_distances, without,
                 [&](const Matrix& seen) { return recover_from_rows(sight.rows, seen, known, seed); });
}

Audit audit(const Sight& sight, bool own_distances, int64_t seed) {
  Audit result{exposure_of(sight, own_distances), {}, {}};
  const std::string holder = sight.anchors_known ? "the server" : "whoever has the key and the share";
  {
    const Matrix copy = sight.copy();
    result.findings.push_back({"known_anchors", holder, recover_copy(sight.rows, copy)});
    if (auto rounding = recover_by_rounding(sight.rows, copy)) {
      result.findings.push_back({"rounding", holder, std::move(rounding->recovery)});
      result.exact_rows = rounding->exact_rows;
    }
  }
  result.findings.push_back({"principal_axes", "the server", by_axes(sight, own_distances, {-1, {}})});
  result.findings.push_back({"nearest_axis", "a server that guesses what the axes mean",
                             best_of(sight, own_distances, {-1, {}},
                                     [&](const Matrix& seen) { return recover_by_nearest_axis(sight.rows, seen); })});
  const auto add_known = [&](const std::string& name, Index count) {
    result.findings.push_back({"known_rows_" + name,
                               formatted("a server that knows {} row(s)", std::min(count, sight.rows.rows() - 1)),
                               with_known_rows(sight, own_distances, result.exposure, count, seed)});
  };
  for (const Index count : {1, 5, 20}) add_known(std::to_string(count), count);
  add_known("d_plus_1", sight.rows.cols() + 1);
  return result;
}

}  // namespace graphveil::ppda
