// Detectors that learn where normal nodes are embedded.
#include "detect/network.hpp"
#include "gnn/tensors.hpp"

namespace graphveil::detect {
namespace {

/// CoLA (Liu et al. 2021): a node should agree with a small subgraph around it, in which it is masked, and not with
/// another node's.
struct Cola {
  static constexpr int64_t subgraph = 4;
  static constexpr int rounds = 8;

  Network& network;

  /// Each node, followed by those of a random walk that restarts there.
  [[nodiscard]] Tensor walks(const Block& block) const {
    const auto* adjacency = block.adjacency.const_data_ptr<float>();
    std::vector<std::vector<int64_t>> neighbours(block.nodes());
    for (auto& own : neighbours) {
      for (int64_t other = 0; other < block.nodes(); ++other) {
        if (*adjacency++ > 0) own.push_back(other);
      }
    }
    std::vector<int64_t> all;
    for (int64_t node = 0; node < block.nodes(); ++node) {
      all.push_back(node);
      for (int step = 1; step < subgraph; ++step) {
        const auto& choices = neighbours[network.random.below(2) == 0 ? node : all.back()];
        all.push_back(choices.empty() ? node : choices[network.random.below(choices.size())]);
      }
    }
    return gnn::to_tensor(all).view({-1, subgraph});
  }

  /// Of each node, and of its subgraph. Their inner product is the logit of their belonging together.
  [[nodiscard]] std::pair<Tensor, Tensor> embeddings(const Block& block) const {
    const Tensor members = walks(block);
    const Tensor links = normalised(block.adjacency.take(members.unsqueeze(2) * block.nodes() + members.unsqueeze(1)));
    const Tensor projected = block.features.mm(network.weight("encoder", block.features.size(1), network.width));
    const Tensor masked = projected.index_select(0, members.flatten()).view({-1, subgraph, network.width}) *
                          (members != members.narrow(1, 0, 1)).unsqueeze(2);
    const Tensor context = at::leaky_relu(links.bmm(masked), 0.25).mean(1);
    const Tensor target = at::leaky_relu(projected, 0.25).mm(network.weight("bilinear", network.width, network.width));
    return {target, context};
  }

  [[nodiscard]] Tensor loss(const Block& block) const {
    const auto [target, context] = embeddings(block);
    const Tensor others = context.index_select(0, gnn::to_tensor(network.random.permutation(block.nodes())));
    return (at::softplus(-(target * context).sum(1)) + at::softplus((target * others).sum(1))).mean();
  }

  [[nodiscard]] Tensor errors(const Block& block) const {
    Tensor sum = at::zeros({block.nodes()});
    for (int round = 0; round < rounds; ++round) {
      const auto [target, context] = embeddings(block);
      const Tensor chances = target.mm(context.t()).sigmoid();
      sum += chances.mean(1) - chances.diagonal();
    }
    return sum / rounds;
  }
};

/// CONAD (Xu et al. 2022): DOMINANT, whose encoder also learns to move a node that has been made anomalous, and no
/// other.
struct Conad {
  Network& network;

  /// A fifth of the nodes get many edges, no edges, a far node's features, or features out of proportion.
  [[nodiscard]] std::pair<Block, Tensor> with_anomalies(const Block& block) const {
    const auto draws = [&](int64_t columns) { return uniform(block.nodes(), columns, 0.5, network.random) + 0.5; };
    const Tensor kind = (20 * draws(1)).floor();
    const Tensor links = (kind == 0) * (draws(block.nodes()) < 0.5) * block.together;
    const Tensor adjacency = (block.adjacency + links + links.t()).clamp_max(1) * (kind != 1) * (kind != 1).t();
    const Tensor squares = row_squares(block.features);
    const Tensor apart =
        (squares - 2 * block.features.mm(block.features.t()) + squares.unsqueeze(1)) * (draws(1) < 0.2).t();
    const Tensor features = block.features.index_select(0, apart.argmax(1)).where(kind == 2, block.features) *
                            at::pow(10, (draws(1) - 0.5).sign() * (kind == 3));
    return {{features, adjacency, block.together}, (kind < 4).squeeze(1)};
  }

  [[nodiscard]] Tensor errors(const Block& block) const {
    const Tensor links = normalised(block.adjacency);
    return reconstruction_errors(network, block, links, network.two_layers("encoder", block.features, links));
  }

  [[nodiscard]] Tensor loss(const Block& block) const {
    constexpr double margin = 0.5;
    const auto [changed, anomalous] = with_anomalies(block);
    const Tensor links = normalised(block.adjacency);
    const Tensor embedding = network.two_layers("encoder", block.features, links);
    const Tensor moved =
        (embedding - network.two_layers("encoder", changed.features, normalised(changed.adjacency))).norm(2, 1);
    return (reconstruction_errors(network, block, links, embedding) + (margin - moved).relu().where(anomalous, moved))
        .mean();
  }
};

/// OCGNN (Wang et al. 2021): the smallest sphere about nine tenths of the embeddings. Without biases, and with a fixed
/// centre, the network cannot put them all there.
struct OneClass {
  static constexpr double outside = 0.1;

  Network& network;
  Tensor centre = {};
  double squared_radius = 0;

  Tensor squared_distances(const Block& block) {
    const Tensor links = normalised(block.adjacency);
    const Tensor hidden =
        links.mm(block.features.mm(network.weight("first", block.features.size(1), network.width))).relu();
    const Tensor embedding = links.mm(hidden.mm(network.weight("second", network.width, network.width)));
    if (!centre.defined()) centre = embedding.detach().mean(0);
    return row_squares(embedding - centre);
  }

  Tensor errors(const Block& block) { return squared_distances(block) - squared_radius; }

  Tensor loss(const Block& block) {
    const Tensor squares = squared_distances(block);
    squared_radius = squares.detach().quantile(1 - outside).item<double>();
    return (squares - squared_radius).relu().mean() / outside;
  }
};

const bool registered = Detectors::add("cola", neural<Cola>()) && Detectors::add("conad", neural<Conad>()) &&
                        Detectors::add("ocgnn", neural<OneClass>());

}  // namespace
}  // namespace graphveil::detect
