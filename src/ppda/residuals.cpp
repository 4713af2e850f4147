#include "graphveil/ppda/residuals.hpp"

#include <Eigen/Cholesky>
#include <algorithm>

#include "graphveil/cluster/graph.hpp"
#include "graphveil/core/stop.hpp"

namespace graphveil::ppda {
namespace {

using namespace numeric;

constexpr Index highest_rank = 12;
constexpr double held_out_share = 0.1;
constexpr int rounds = 60;

struct Product {
  int client, other;
  double value;
};

/// Alternating least squares for factors_i . factors_j = value, all rows at once and damped. The ridge follows the
/// misfit, so a fit that the products cannot support stays small. `products` are sorted by client.
void fit(parallel::Team& team, parallel::Range own, const std::vector<Product>& products, double prior_variance,
         RowMajor& factors) {
  const Index rank = factors.cols();
  const double count = team.sum_of(static_cast<double>(products.size()));
  for (int round = 0; round < rounds; ++round) {
    stop::check();
    double misfit = 0;
    for (const auto [client, other, value] : products)
      misfit += std::pow(factors.row(client).dot(factors.row(other)) - value, 2);
    const double ridge = team.sum_of(misfit) / std::max(count, 1.0) / prior_variance + 1e-12 * prior_variance;

    RowMajor next = factors.middleRows(own.first, own.size);
    auto product = products.begin();
    for (Index i = 0; i < own.size; ++i) {
      Matrix normal = ridge * Matrix::Identity(rank, rank);
      Vector pull = Vector::Zero(rank);
      for (; product != products.end() && product->client == own.first + i; ++product) {
        const auto other = factors.row(product->other);
        normal.noalias() += other.transpose().lazyProduct(other);
        pull += product->value * other.transpose();
      }
      next.row(i) = (next.row(i) + normal.llt().solve(pull).transpose()) / 2;
    }
    const RowMajor fitted = gather_rows(team, std::move(next));
    factors.topRows(fitted.rows()) = fitted;
  }
}

}  // namespace

void use_known_pairs(parallel::Team& team, const Observations& observations, const Vector& outside, double cosine,
                     Index dimension, Points& points) {
  const Index rank = std::min(dimension, highest_rank);
  const double prior_variance =
      outside.head(observations.clients).squaredNorm() / static_cast<double>(observations.clients * rank);
  if (!(prior_variance > 0)) return;
  const auto usual = [&](int i, int j) { return cosine * outside(i) * outside(j); };

  const RandomTable lots(0, "held-out pairs");
  std::vector<Product> training;
  std::vector<Product> held_out;
  cluster::WeightedGraph links{static_cast<int>(points.size()), {}};
  for (const auto [client, other, distance] : observations.pairs) {
    const double value = (points.squared_distance(client, other) - distance * distance) / 2 + usual(client, other);
    const bool held = lots.uniform(std::min(client, other), std::max(client, other)) < held_out_share;
    (held ? held_out : training).push_back({client, other, value});
    links.edges.push_back({client, other, 1});
  }
  for (Index i = 0; rank == dimension && i < observations.own.size; ++i) {  // at full rank the lengths have to fit too
    const auto client = static_cast<int>(observations.own.first + i);
    training.push_back({client, client, outside(client) * outside(client)});
  }
  std::ranges::stable_sort(training, {}, &Product::client);

  RowMajor factors = outside.asDiagonal() * gaussian({0, points.size()}, rank, RandomTable(0, "residual start")) /
                     std::sqrt(4.0 * rank);
  fit(team, observations.own, training, prior_variance, factors);
  std::array<double, 4> sums{};
  auto& [count, predictions, both, truths] = sums;
  for (const auto [client, other, value] : held_out) {
    const double predicted = factors.row(client).dot(factors.row(other)) - usual(client, other);
    const double truth = value - usual(client, other);
    count += 0.5;  // each pair is listed twice
    predictions += predicted * predicted;
    both += predicted * truth;
    truths += truth * truth;
  }
  team.sum(sums);
  // The slope of the truth on the prediction, less three standard errors.
  const double slope = both / predictions;
  const double trust = slope - 3 * std::sqrt(std::max(truths - slope * both, 0.0) / predictions / (count - 1));
  if (count < 5 || !(trust > 0)) return;

  training.insert(training.end(), held_out.begin(), held_out.end());
  std::ranges::stable_sort(training, {}, &Product::client);
  fit(team, observations.own, training, prior_variance, factors);
  Points::Correction correction{RowMajor(points.size(), rank + 1), RowMajor(points.size(), rank + 1),
                                cluster::components(team, links).labels};
  correction.left << factors, outside;
  correction.right << factors, -cosine * outside;
  correction.right *= std::min(trust, 1.0);
  points.correct(std::move(correction));
}

}  // namespace graphveil::ppda
