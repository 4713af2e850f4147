// Detectors that score a node by how badly a network reconstructs it.
#include "detect/network.hpp"

namespace graphveil::detect {
namespace {

/// DOMINANT (Ding et al. 2019): a GCN encoder, a GCN decoder for features, and inner products for edges.
struct Dominant {
  Network& network;

  [[nodiscard]] Tensor errors(const Block& block) const {
    const Tensor links = normalised(block.adjacency);
    return reconstruction_errors(network, block, links, network.two_layers("encoder", block.features, links));
  }
  [[nodiscard]] Tensor loss(const Block& block) const { return errors(block).mean(); }
};

/// AnomalyDAE (Fan et al. 2020): nodes are embedded by attention, and features are inner products of those with
/// embeddings of the feature columns. The paper encodes each fixed column over all nodes; here it is a free vector.
struct AnomalyDae {
  Network& network;

  [[nodiscard]] Tensor errors(const Block& block) const {
    const Tensor hidden = network.linear("attention", network.linear("encoder", block.features).relu());
    const Tensor scores = hidden.mm(network.weight("scores", network.width, 2));
    const Tensor logits = at::leaky_relu(scores.narrow(1, 0, 1) + scores.narrow(1, 1, 1).t(), 0.2);
    const Tensor embedding =
        logits.masked_fill(block.adjacency + at::eye(block.nodes()) == 0, -1e9).softmax(1).mm(hidden);
    const Tensor edges = embedding.mm(embedding.t()).sigmoid() * block.together;
    const Tensor features = embedding.mm(network.weight("columns", network.width, block.features.size(1)));
    constexpr double edge_penalty = 5;  // the paper's theta: a missed edge costs more than a false one
    const Tensor penalties = 1 + (edge_penalty - 1) * block.adjacency;
    return ((features - block.features).norm(2, 1) +
            ((edges - block.adjacency) * penalties).norm(2, 1) / edge_penalty) /
           2;
  }
  [[nodiscard]] Tensor loss(const Block& block) const { return errors(block).mean(); }
};

/// DONE and AdONE (Bandyopadhyay et al. 2020): an autoencoder for structure and one for features, each pulled towards
/// its neighbours. DONE pulls the two embeddings together, and AdONE makes them fool a discriminator.
template <bool adversarial>
struct Done {
  Network& network;

  struct Pass {
    Tensor structure, features, errors;
  };

  /// A node's structure is its row of the two-step walk matrix, at length 1. A random sketch of that keeps distances
  /// between rows, and has one width for every block.
  [[nodiscard]] Pass run(const Block& block) const {
    const Tensor degrees = block.adjacency.sum(1, true);
    const Tensor walk = block.adjacency / degrees.clamp_min(1);
    const Tensor one_step = walk.mm(
        uniform(block.nodes(), network.width, std::sqrt(3 / static_cast<double>(network.width)), network.random));
    const auto encode = [&](const std::string& name, const Tensor& input) {
      // At a fixed spread, or the losses that pull embeddings together would just shrink them.
      Tensor embedding = network.two_layers(name + " encoder", input);
      embedding = embedding - embedding.mean(0);
      embedding = embedding * (row_squares(embedding).mean() + 1e-6).rsqrt();
      const Tensor squares = row_squares(embedding);
      const Tensor from_neighbours =
          degrees.squeeze(1).clamp_max(1) * squares + walk.mv(squares) - 2 * (embedding * walk.mm(embedding)).sum(1);
      const Tensor lost = row_squares(network.two_layers(name + " decoder", embedding, {}, input.size(1)) - input) /
                          row_squares(input).mean().clamp_min(1e-6);
      return std::pair(embedding, lost + from_neighbours.clamp_min(0));
    };
    const Tensor sketch = one_step + walk.mm(one_step);
    const auto [structure, structure_errors] = encode("structure", sketch / sketch.norm(2, 1, true).clamp_min(1e-9));
    const auto [features, feature_errors] = encode("features", block.features);
    return {structure, features, at::stack({structure_errors, feature_errors, row_squares(structure - features)}, 1)};
  }

  [[nodiscard]] Tensor errors(const Block& block) const { return run(block).errors; }

  [[nodiscard]] Tensor loss(const Block& block) const {
    const Pass pass = run(block);
    const auto weighed = [&](int kind, const Tensor& terms) {
      return (trust(pass.errors.select(1, kind)) * terms).mean();
    };
    const Tensor own = weighed(0, pass.errors.select(1, 0)) + weighed(1, pass.errors.select(1, 1));
    if (!adversarial) return own + weighed(2, pass.errors.select(1, 2));
    // The discriminator descends this loss, and the encoders, whose gradient is reversed, ascend it.
    const auto judge = [&](const Tensor& embedding) {
      return network.two_layers("discriminator", 2 * embedding.detach() - embedding, {}, 1).squeeze(1);
    };
    const Tensor on_structure = at::softplus(-judge(pass.structure));
    return own + weighed(2, on_structure + at::softplus(judge(pass.features)));
  }
};

const bool registered = Detectors::add("dominant", neural<Dominant>()) &&
                        Detectors::add("anomalydae", neural<AnomalyDae>()) &&
                        Detectors::add("done", neural<Done<false>>()) && Detectors::add("adone", neural<Done<true>>());

}  // namespace
}  // namespace graphveil::detect
