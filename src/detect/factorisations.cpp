// Detectors without a network. They have unknowns for each node, so each block is solved on its own, by the
// alternating least squares of their papers.
#include "detect/blocks.hpp"
#include "graphveil/detect/detector.hpp"

namespace graphveil::detect {
namespace {

constexpr int rounds = 6;
constexpr double residual_penalty = 0.2;  // on the sum of the residuals' norms
constexpr double smoothness = 0.2;        // on their differences along edges

/// Without the columns that are zero in this block, and scaled to a mean squared norm of 1.
std::pair<Tensor, double> used_features(const Block& block) {
  const Tensor used = block.features.index_select(1, block.features.abs().sum(0).nonzero().flatten()).to(at::kDouble);
  const double scale = std::sqrt(used.square().sum().item<double>() / static_cast<double>(block.nodes()));
  return {used / std::max(scale, 1e-30), scale};
}

/// Twice the norms, whose inverses are the weights that turn a sum of norms into one of squares.
Tensor spans(const Tensor& squares) { return 2 * squares.clamp_min(0).sqrt() + 1e-6; }

/// Radar and ANOMALOUS: features = what a few nodes explain + residuals that are sparse, and smooth along edges.
/// `explain` fits its argument anew on each call. The score is the residual's norm.
Tensor residual_norms(const Block& block, const Tensor& features, const std::function<Tensor(const Tensor&)>& explain) {
  const Tensor system = (at::diag(smoothness * block.adjacency.sum(1) + 1) - smoothness * block.adjacency);
  Tensor residuals = at::zeros_like(features);
  Tensor weights = at::ones({block.nodes()});
  for (int round = 0; round < rounds; ++round) {
    const Tensor factor = at::linalg_cholesky(system + at::diag(residual_penalty * weights));
    residuals = (features - explain(features - residuals)).to(at::kFloat).cholesky_solve(factor).to(at::kDouble);
    weights = spans(row_squares(residuals)).reciprocal().to(at::kFloat);
  }
  return residuals.norm(2, 1);
}

/// Radar (Li et al. 2017): W'X, with a penalty on the norms of W's rows. By Woodbury's identity W is never formed.
Tensor radar(const Block& block, Random& /*random*/) {
  const auto [features, scale] = used_features(block);
  if (scale == 0) return at::zeros({block.nodes()});
  // It grows with the block, or every direction would be worth a representative.
  const double penalty = residual_penalty * std::sqrt(block.nodes()) / 2;
  Tensor freedom = at::ones({block.nodes(), 1}, at::kDouble);
  return scale * residual_norms(block, features, [&](const Tensor& target) {
           const Tensor scatter = features.t().mm(freedom * features);
           const Tensor left =
               (freedom * features).mm((scatter + penalty * at::eye(features.size(1), at::kDouble)).inverse());
           freedom = spans((left.mm(target.t().mm(target)) * left).sum(1, true));  // W = left target'
           return target.mm(left.t().mm(features));
         });
}

/// ANOMALOUS (Peng et al. 2018): X W X, with penalties on W's rows and columns, which select features and nodes.
/// W is found by conjugate gradients.
Tensor anomalous(const Block& block, Random& /*random*/) {
  const auto [features, scale] = used_features(block);
  if (scale == 0) return at::zeros({block.nodes()});
  const auto nodes = static_cast<double>(block.nodes());
  const double penalty = residual_penalty * nodes / 32;
  const Tensor scatter = features.t().mm(features);
  const Tensor diagonal = scatter.diagonal().unsqueeze(1) * row_squares(features);
  Tensor map = at::zeros({features.size(1), block.nodes()}, at::kDouble);
  Tensor weights = at::full_like(map, penalty * nodes);
  return scale * residual_norms(block, features, [&](const Tensor& target) {
           const auto apply = [&](const Tensor& some) {
             return scatter.mm(some.mm(features)).mm(features.t()) + weights * some;
           };
           const auto dot = [](const Tensor& first, const Tensor& second) {
             return (first * second).sum().item<double>();
           };
           Tensor rest = features.t().mm(target).mm(features.t()) - apply(map);
           Tensor direction = at::zeros_like(map);
           double before = 1;
           for (int step = 0; step < 8; ++step) {
             const Tensor eased = rest / (diagonal + weights);
             const double size = dot(rest, eased);
             if (size < 1e-20) break;
             direction = eased + size / std::exchange(before, size) * direction;
             const Tensor image = apply(direction);
             const double length = size / dot(direction, image);
             map += length * direction;
             rest -= length * image;
           }
           weights = penalty *
                     (spans(map.square().sum(1, true)).reciprocal() + spans(map.square().sum(0, true)).reciprocal());
           return features.mm(map.mm(features));
         });
}

/// One of ONE's two factorisations: data = places * basis.
struct Factors {
  Tensor data, places, errors = {};

  /// With each node's own `weights`, and pulled towards `goal` by its `pulls`.
  void refit(const Tensor& weights, const Tensor& pulls, const Tensor& goal) {
    const Tensor weighed = weights * places;
    const Tensor ridge = 1e-4 * at::eye(places.size(1), at::kDouble);
    const Tensor basis = at::linalg_solve(places.t().mm(weighed) + ridge, weighed.t().mm(data));
    const auto [values, axes] = at::linalg_eigh(basis.mm(basis.t()) + ridge);
    places = ((weights * data.mm(basis.t()) + pulls * goal).mm(axes) / (weights * values + pulls)).mm(axes.t());
    errors = row_squares(data - places.mm(basis));
  }
};

/// ONE (Bandyopadhyay et al. 2019): factorises structure and features, and ties the two embeddings by a rotation. A
/// node counts for less in each of the three losses the greater its share of that loss.
Tensor one(const Block& block, Random& random) {
  const int64_t rank = std::min<int64_t>(8, block.nodes());
  const Tensor ones = at::ones({block.nodes(), 1}, at::kDouble);
  const auto start = [&](const Tensor& data) {
    Factors factors{data / data.square().sum(1).mean().sqrt().clamp_min(1e-30),
                    uniform(block.nodes(), rank, 1, random).to(at::kDouble)};
    for (int round = 0; round < 3; ++round) factors.refit(ones, 0 * ones, factors.places);
    const auto [left, values, right] = at::linalg_svd(factors.places, false);
    factors.places = left * (values > 1e-6) * std::sqrt(static_cast<double>(block.nodes()) / static_cast<double>(rank));
    return factors;
  };
  Factors structure = start(block.adjacency.to(at::kDouble));
  Factors features = start(block.features.to(at::kDouble));
  Tensor apart = ones.squeeze(1);
  for (int round = 0; round < rounds; ++round) {
    const Tensor pulls = trust(apart).unsqueeze(1);
    const auto [left, values, right] = at::linalg_svd(features.places.t().mm(pulls * structure.places));
    const Tensor turn = left.mm(right);
    structure.refit(trust(structure.errors).unsqueeze(1), pulls / 2, features.places.mm(turn));
    features.refit(trust(features.errors).unsqueeze(1), pulls / 2, structure.places.mm(turn.t()));
    apart = row_squares(structure.places - features.places.mm(turn));
  }
  return at::stack({structure.errors, features.errors, apart}, 1);
}

Detector by_block(Tensor (*errors)(const Block&, Random&)) {
  return {[errors](const GraphViews& graphs, const Record& settings) {
    Random random(settings.integer("seed"), "detector");
    return Blocks(graphs, settings.integer("seed")).score([&](const Block& block) { return errors(block, random); });
  }};
}

const bool registered = Detectors::add("radar", by_block(radar)) && Detectors::add("anomalous", by_block(anomalous)) &&
                        Detectors::add("one", by_block(one));

}  // namespace
}  // namespace graphveil::detect
