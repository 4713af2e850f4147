#include "numeric/screen.hpp"

#include <algorithm>

#include "graphveil/core/stop.hpp"

namespace graphveil::numeric {

Screen::Screen(const Points& points, std::vector<int> order)
    : points_(points),
      order_(std::move(order)),
      scale_(1 / std::max(points.norms().maxCoeff(), std::numeric_limits<double>::min())),
      // Rounding errors of a long sum grow like the root of its length; this leaves a wide margin.
      error_share_(4 * std::numeric_limits<float>::epsilon() * (4 + std::sqrt(points.coordinates().cols() + 2))),
      errors_((error_share_ * scale_ * points.norms()(order_)).cast<float>()) {
  fill(rows_, order_);
}

void Screen::fill(Singles& rows, std::span<const int> indices) const {
  rows.resize(std::ssize(indices), points_.coordinates().cols() + 2);
  for (Index i = 0; i < rows.rows(); ++i) {
    rows.row(i) << (std::sqrt(scale_) * points_.coordinates().row(indices[i])).cast<float>(),
        static_cast<float>((1 - error_share_) * scale_ * points_.norms()(indices[i])), 1;
  }
}

void Screen::begin(std::span<const int> queries, size_t count) {
  queries_.assign(queries.begin(), queries.end());
  count_ = count;
  lists_.assign(queries.size(), {.next_trim = 2 * count, .entries = {}});
  fill(probes_, queries);
  probes_.leftCols(probes_.cols() - 2) *= -2;
  probes_.col(probes_.cols() - 2).swap(probes_.col(probes_.cols() - 1));
}

void Screen::compare(std::span<const int> places, parallel::Range run) {
  stop::check();
  chosen_.resize(std::ssize(places), probes_.cols());
  for (Index j = 0; j < chosen_.rows(); ++j) chosen_.row(j) = probes_.row(places[j]);
  bounds_.resize(std::max(bounds_.size(), places.size() * run.size));
  Eigen::Map<Eigen::MatrixXf> bounds(bounds_.data(), run.size, chosen_.rows());
  bounds.noalias() = rows_.middleRows(run.first, run.size) * chosen_.transpose();
  if (points_.is_corrected()) bounds -= (2 * scale_ * points_.corrections(run, queries_)).cast<float>();
  for (size_t j = 0; j < places.size(); ++j)
    scan(std::span(bounds_).subspan(j * run.size, run.size), run.first, places[j]);
}

void Screen::scan(std::span<const float> bounds, Index first, int place) {
  constexpr size_t stride = 32;  // most hold no candidate, which one vectorised minimum shows
  Shortlist& list = lists_[place];
  const int query = queries_[place];
  const auto own_error = static_cast<float>(probes_(place, probes_.cols() - 1) * error_share_ / (1 - error_share_));
  for (size_t start = 0; start < bounds.size(); start += stride) {
    const size_t end = std::min(start + stride, bounds.size());
    if (end - start == stride &&
        Eigen::Map<const Eigen::Array<float, stride, 1>>(&bounds[start]).minCoeff() > list.reach)
      continue;
    for (size_t i = start; i < end; ++i) {
      if (bounds[i] > list.reach || order_[first + i] == query) continue;
      const float upper = bounds[i] + 2 * (errors_(first + static_cast<Index>(i)) + own_error);
      list.entries.push_back({bounds[i], std::max(upper, 0.0F), order_[first + i]});
      if (list.entries.size() >= list.next_trim) trim(list);
    }
  }
}

void Screen::trim(Shortlist& list) const {
  const auto last = list.entries.begin() + static_cast<Index>(count_) - 1;
  std::ranges::nth_element(list.entries, last, {}, &Entry::upper);
  list.reach = last->upper;
  std::erase_if(list.entries, [&](const Entry& entry) { return entry.lower > list.reach; });
  list.next_trim = 2 * list.entries.size();
}

std::vector<int> Screen::candidates(int place) {
  Shortlist& list = lists_[place];
  if (list.entries.size() > count_) trim(list);
  std::vector<int> result(list.entries.size());
  std::ranges::transform(list.entries, result.begin(), &Entry::point);
  return result;
}

}  // namespace graphveil::numeric
