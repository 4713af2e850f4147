#include "detect/network.hpp"

#include <torch/csrc/autograd/autograd.h>

namespace graphveil::detect {

Network::Network(const Record& settings)
    : random(settings.integer("seed"), "detector"), width(settings.integer("detector_width")), settings_(settings) {}

const Tensor& Network::weight(const std::string& name, int64_t rows, int64_t columns) {
  Weight& weight = weights_[name];
  if (!weight.value.defined()) {
    const double bound = name.ends_with(" bias") ? 0 : std::sqrt(6 / static_cast<double>(rows + columns));
    weight = {uniform(rows, columns, bound, random).requires_grad_(), at::zeros({rows, columns}),
              at::zeros({rows, columns})};
  }
  return weight.value;
}

Tensor Network::linear(const std::string& name, const Tensor& rows, int64_t outputs) {
  if (outputs == 0) outputs = width;
  const Tensor& matrix = weight(name, rows.size(1), outputs);
  return at::addmm(weight(name + " bias", 1, outputs), rows, matrix);
}

Tensor Network::two_layers(const std::string& name, const Tensor& rows, const Tensor& links, int64_t outputs) {
  if (!links.defined()) return linear(name + " 2", linear(name + " 1", rows).relu(), outputs);
  return linear(name + " 2", links.mm(links.mm(linear(name + " 1", rows)).relu()), outputs);
}

void Network::train(const Blocks& blocks, const std::function<Tensor(const Block&)>& loss) {
  constexpr double beta1 = 0.9, beta2 = 0.999;
  std::vector<int> waiting;
  for (int step = 1; step <= settings_.count("detector_steps"); ++step, waiting.pop_back()) {
    if (waiting.empty()) waiting = random.permutation(blocks.size());
    const Tensor value = loss(blocks.load(waiting.back()));
    std::vector<Tensor> leaves;
    leaves.reserve(weights_.size());
    for (const auto& entry : weights_) leaves.push_back(entry.second.value);
    const auto gradients = torch::autograd::grad({value}, leaves);
    const at::NoGradGuard no_gradients;
    for (auto gradient = gradients.begin(); auto& [name, weight] : weights_) {
      weight.mean.lerp_(*gradient, 1 - beta1);
      weight.square.lerp_(gradient++->square(), 1 - beta2);
      weight.value.addcdiv_(weight.mean, (weight.square / (1 - std::pow(beta2, step))).sqrt_().add_(1e-8),
                            -settings_.real("detector_rate") / (1 - std::pow(beta1, step)));
    }
  }
}

Tensor normalised(const Tensor& adjacency) {
  const Tensor scale = (adjacency.sum(-1, true) + 1).rsqrt();
  return (adjacency + at::eye(adjacency.size(-1))) * scale * scale.transpose(-1, -2);
}

Tensor reconstruction_errors(Network& network, const Block& block, const Tensor& links, const Tensor& embedding) {
  const Tensor features = network.two_layers("feature decoder", embedding, links, block.features.size(1));
  const Tensor places = links.mm(network.linear("structure decoder", embedding));
  return ((features - block.features).norm(2, 1) +
          (places.mm(places.t()) * block.together - block.adjacency).norm(2, 1)) /
         2;
}

}  // namespace graphveil::detect
