#include "graphveil/experiments/label_pair.hpp"
#include "support.hpp"

namespace graphveil {
namespace {

struct Table : Scratch {
  explicit Table(std::string_view text) : molecules(write("m.csv", text), settings_for(io::molecule_parameters())) {}

  io::Molecules molecules;
};

TEST(Molecules, OddOnesLoadAndABadOneShiftsNoLabel) {
  Table table("Title\nid;SMILES;Label\na;C;1\nb;C1CC;0\nc;[I-].[K+];0\nd;CCO;\ne;[Hg+2];1\n");
  table.molecules.classify("");
  EXPECT_THAT(table.molecules.set.graphs,
              ElementsAre(graph_of(1, {}, {6}, 1), graph_of(2, {}, {53, 19}, 0), graph_of(1, {}, {80}, 1)));
  EXPECT_THAT(table.molecules.remarks,
              ElementsAre(HasSubstr("title"), HasSubstr("line 4: 'C1CC'"), HasSubstr("1 molecule(s) have no label")));
}

TEST(Molecules, DetailedAtomsHaveSixLabels) {
  const Scratch scratch;
  const io::Molecules molecules(scratch.write("m.csv", "smiles,a\nC[O-],1\n"), settings_for(io::molecule_parameters()),
                                io::Atoms::detailed);
  constexpr int sp3 = 4;
  EXPECT_THAT(molecules.set.graphs, ElementsAre(graph_of(2, {{0, 1}}, {6, 1, 3, 0, sp3, 0, 8, 1, 0, -1, sp3, 0})));
}

TEST(Molecules, OnlyEditsThatLeaveAMoleculeAreAllowed) {
  Table table("smiles,note\nOCCCC,x\nCC(C)(C)CO,y\nc1ccccc1,z\n");
  const io::Molecules& molecules = table.molecules;
  EXPECT_FALSE(molecules.allows(0, {.flips = {{1, 2}}})) << "two fragments";
  EXPECT_FALSE(molecules.allows(1, {.flips = {{1, 5}}})) << "a carbon with five bonds";
  EXPECT_FALSE(molecules.allows(2, {.relabels = {{0, 8}}})) << "an oxygen with three";
  EXPECT_FALSE(molecules.allows(0, {.relabels = {{1, 53}, {2, 80}}})) << "iodine in a chain";
  const auto rows = table.molecules.rows_after({{.flips = {{0, 4}}}, {}, {.relabels = {{0, 7}}}});
  EXPECT_THAT(rows, ElementsAre(ElementsAre("smiles", "note"), ElementsAre("C1CCOC1", "x"),
                                ElementsAre("CC(C)(C)CO", "y"), ElementsAre("c1ccncc1", "z")));
}

TEST(Molecules, AListOfWordsGivesALabelForEach) {
  Table table("smiles,odors,fold\nC,\"['sweet', 'green']\",1\nN,['green'],0\nO,['fruity'],1\n");
  EXPECT_EQ(table.molecules.binary_labels().size(), 3);
  table.molecules.classify("Green");
  EXPECT_THAT(labels_of(table.molecules.set.views()), ElementsAre(1, 1, 0));
}

TEST(Molecules, ThePairIsBalancedAndUncorrelated) {
  std::vector<io::BinaryLabel> labels(5);
  for (int i = 0; i < 120; ++i) {
    const std::array values = {i % 40 == 0, i % 2 == 0, i % 4 == 0, i % 3 == 0 || i % 20 == 2,
                               i % 10 < 3 && i % 2 == 0};
    for (size_t k = 0; k < labels.size(); ++k) labels[k].values.push_back(values[k] ? 1 : 0);
  }
  const auto [target, other] = experiments::choose_pair(labels);
  EXPECT_EQ(target, 3);
  EXPECT_EQ(other, 2);  // covariance -1/120, against 1/60 with the first, and more for any other pair

  const io::BinaryLabel first{"a", {0, 0, 0, 0, 0, 1, 1, 1, 1, -1, 0, 0}};
  const io::BinaryLabel second{"b", {0, 0, 0, 0, 1, 0, 0, 0, 1, 1, -1, 1}};
  std::array<int, 4> counts{};
  for (const int i : experiments::balanced_sample(first, second)) ++counts.at(2 * first.values[i] + second.values[i]);
  EXPECT_THAT(counts, ElementsAre(2, 2, 2, 1));
}

}  // namespace
}  // namespace graphveil
