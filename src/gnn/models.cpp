// The layers of PyTorch Geometric's GCNConv, GATConv, GINConv and SAGEConv, each followed by a ReLU.
// A linear map commutes with a weighted sum, so it comes first: on one-hot features it is then a row look-up.
#include "graphveil/gnn/program.hpp"

namespace graphveil::gnn {
namespace {

constexpr Finish activated{.bias = true, .relu = true};

int gcn(Builder& net, int input) { return net.aggregate(net.linear(input, Start::glorot), Rule::symmetric, activated); }

int gat(Builder& net, int input) { return net.attend(net.linear(input, Start::glorot), activated); }

int gin(Builder& net, int input) {
  return net.linear(net.aggregate(net.linear(input, Start::fan_in), Rule::sum, activated), Start::fan_in, activated);
}

int sage(Builder& net, int input) {
  const int root = net.linear(input, Start::fan_in);
  return net.aggregate(net.linear(input, Start::fan_in), Rule::mean, {.bias = true, .addend = root, .relu = true});
}

/// GCNConv with the Soft Median for its weighted sum.
int soft_median(Builder& net, int input) { return net.soft_median(net.linear(input, Start::glorot), activated); }

const bool registered = Models::add("soft-median", {.layer = soft_median, .has_pair_gradients = false}) &&
                        Models::add("gcn", {gcn}) && Models::add("gat", {gat}) && Models::add("gin", {gin, 0.5F}) &&
                        Models::add("sage", {sage});

}  // namespace
}  // namespace graphveil::gnn
