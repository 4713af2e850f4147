#include <map>

#include "graphveil/graph/edits.hpp"
#include "graphveil/io/archive.hpp"
#include "support.hpp"

namespace graphveil {
namespace {

/// A triangle and an edge, with some files replaced.
GraphSet read_with(std::map<std::string, std::string> files) {
  files.insert({{"A", "1, 2\n2, 1\n2, 3\n1, 3\n4, 5\n"},
                {"graph_indicator", "1\n1\n1\n2\n2\n2\n"},
                {"graph_labels", "1\n-1\n"},
                {"node_labels", "7\n8\n7\n9\n9\n7\n"}});
  const Scratch scratch;
  for (const auto& [part, text] : files) scratch.write("T_" + part + ".txt", text);
  return io::read_graphs(scratch.path);
}

TEST(Tu, IsRead) {
  const GraphSet set = read_with({});
  EXPECT_THAT(set.class_values, ElementsAre(-1, 1));
  EXPECT_THAT(set.graphs,
              ElementsAre(graph_of(3, {{0, 1}, {0, 2}, {1, 2}}, {7, 8, 7}, 1), graph_of(3, {{0, 1}}, {9, 9, 7}, 0)));
}

TEST(Tu, OtherSpellingsGiveTheSameGraphs) {
  EXPECT_EQ(read_with({{"A",
                        "\xEF\xBB\xBF"
                        "1\t2\r\n\r\n3;2\r\n1 3\r\n1,3\r\n3,3\r\n5,4"},
                       {"graph_labels", "+1\n-1.0\n\n"}}),
            read_with({}));
  EXPECT_EQ(read_with({{"graph_labels", "1\r-1\r"}}), read_with({}));
}

TEST(Tu, AGraphsLinesNeedNotBeTogether) {
  EXPECT_EQ(read_with({{"A", "4, 5\n1, 2\n5, 4\n2, 3\n4, 5\n1, 3\n"}}), read_with({}));
  EXPECT_EQ(read_with({{"A", "1, 2\n"}}).graphs[1], graph_of(3, {}, {9, 9, 7}, 0));
}

TEST(Tu, RepeatedLinesChangeNeitherDegreesNorBudget) {
  std::string lines;
  for (int copy = 0; copy < 10; ++copy) lines += "1, 2\n2, 1\n2, 3\n3, 2\n1, 3\n3, 1\n4, 5\n5, 4\n";
  const GraphSet set = read_with({{"A", lines}});
  EXPECT_EQ(set, read_with({}));
  EXPECT_EQ(set.graphs[0].degree(0), 2);
  EXPECT_EQ((Budget{1, 1}.of(set.graphs[0])), 3);
}

TEST(Tu, ALastGraphMayHaveNoEdges) {
  EXPECT_EQ(read_with({{"A", "1, 2\n"}}).graphs.back(), graph_of(3, {}, {9, 9, 7}, 0));
}

TEST(Tu, FaultsAreNamedByFileLineAndCause) {
  const auto refused = [](const char* part, const char* text) {
    return refusal([&] { return read_with({{part, text}}); });
  };
  EXPECT_THAT(refused("A", "1, 2\n2, 9\n"), HasSubstr("T_A.txt: line 2: node 9 does not exist"));
  EXPECT_THAT(refused("A", ""), HasSubstr("T_A.txt: the file is empty"));
  EXPECT_THAT(refused("A", "1, 4\n"), HasSubstr("line 1: the edge from node 1 to node 4 joins graphs 1 and 2"));
  EXPECT_THAT(refused("A", "1, 2\r\n\r\n3\r\n"), HasSubstr("line 3: expected 2 values, found 1"));
  EXPECT_THAT(refused("graph_labels", "1\n0.5\n"), HasSubstr("T_graph_labels.txt: line 2: 0.5 is not a whole number"));
  EXPECT_THAT(refused("graph_labels", "1\n"), HasSubstr("line 4: graph 2 does not exist"));
  EXPECT_THAT(refused("node_labels", "1\n"), HasSubstr("1 lines, but the graph indicator has 6 nodes"));
  EXPECT_THAT(refused("node_attributes", "nan\n"), HasSubstr("line 1: 'nan' is not a finite number"));
}

TEST(Tu, WhatIsWrittenReadsBack) {
  for (int trial = 0; trial < 24; ++trial) {
    Random random(trial, "test");
    GraphSet set{.graphs = {}, .class_values = {-3, 4}, .tag_columns = trial % 3, .attribute_columns = trial % 4};
    for (int i = 0; i < 10; ++i) {
      Graph& graph =
          set.graphs.emplace_back(random_graph(random, i == 0 ? 5 : 1 + random.below(12), i == 0 ? 1 : 0.3, 0));
      graph.label = i % 2;
      for (int cell = 0; cell < set.tag_columns * graph.nodes(); ++cell) graph.tags.push_back(random.below(9) - 4);
      for (int cell = 0; cell < set.attribute_columns * graph.nodes(); ++cell)
        graph.attributes.push_back(static_cast<float>(std::pow(10, 8 * random.normal()) * random.normal()));
    }
    const Scratch scratch;
    write_tu(set, scratch.path / "copy");
    TuDetails details;
    EXPECT_EQ(io::read_graphs(scratch.path / "copy", &details), set);
    write_tu(set, scratch.path / "again", TuLayout::raw, &details);
    EXPECT_EQ(io::read_graphs(scratch.path / "again"), set);
    EXPECT_THAT(refusal([&] { write_tu(set, scratch.path / "copy"); }), HasSubstr("exists"));
  }
}

}  // namespace
}  // namespace graphveil
