#include "graphveil/sweep/plan.hpp"
#include "support.hpp"

namespace graphveil::sweep {
namespace {

Job job_of(const std::string& lines, const std::vector<std::string>& overrides = {}) {
  return parse_job("[[grid]]\nexperiment = 'cloak'\ndataset = 'motifs'\n" + lines, "job.toml", overrides);
}

std::string cells_of(const Job& job, const std::vector<std::string>& keys) {
  std::vector<std::string> cells;
  for (const Grid& grid : job.grids) {
    grid.for_each_cell([&](const Record& cell) {
      std::string& text = cells.emplace_back();
      for (const std::string& key : keys) text += to_text(cell.at(key));
    });
  }
  return join(cells, " ");
}

TEST(Job, ListsMultiplyAndGridsAddUp) {
  const Job job = job_of("Model = ['GCN', 'gin']\nseed = [1, 2]\n[[grid]]\nexperiment = 'cloak'\ndataset = 'motifs'");
  EXPECT_EQ(cells_of(job, {"model", "seed"}), "gcn1 gcn2 gin1 gin2 gcn0");
}

TEST(Job, RangesIncludeBothEnds) {
  EXPECT_EQ(cells_of(job_of("seed = [{from = 1, to = 3}, 9]"), {"seed"}), "1 2 3 9");
  EXPECT_EQ(cells_of(job_of("budget = {from = 0.1, to = 0.4, step = 0.1}"), {"budget"}), "0.1 0.2 0.3 0.4");
}

TEST(Job, AxesAreZippedAndCellsExcluded) {
  EXPECT_EQ(cells_of(job_of("zip = ['depth', 'model']\nmodel = ['gcn', 'gin']\nseed = [7, 8]\ndepth = [1, 2]"),
                     {"model", "depth", "seed"}),
            "gcn17 gin27 gcn18 gin28");
  EXPECT_EQ(
      cells_of(
          job_of("model = ['gcn', 'gin']\nseed = [0, 1, 2]\nexclude = [{model = 'gin', seed = [0, 2]}, {seed = 0}]"),
          {"model", "seed"}),
      "gcn1 gcn2 gin1");
}

TEST(Job, OverridesReplaceValues) {
  EXPECT_EQ(cells_of(job_of("seed = [0, 1]", {"seed=4..5,9", "model=gat"}), {"model", "seed"}), "gat4 gat5 gat9");
  EXPECT_THAT(refusal([] { return job_of("", {"sed=1"}); }),
              HasSubstr("--set: unknown key 'sed'; did you mean 'seed'"));
}

TEST(Job, EachKeyOfAnOverrideReachesEveryGridThatCanHaveIt) {
  EXPECT_EQ(cells_of(job_of("[[grid]]\nexperiment = 'ppda'\ndataset = 'er'", {"seed=1,2,model=gin"}), {"seed"}),
            "1 2 1 2");
}

TEST(Job, FaultsAreNamedByFileLineAndCause) {
  const auto refused = [](const char* lines) { return refusal([&] { return make_plan(job_of(lines), {}); }); };
  EXPECT_THAT(refused("modle = 'gcn'"), HasSubstr("job.toml:4: unknown key 'modle'; did you mean 'model'"));
  EXPECT_THAT(refused("method = [\n'clean',\n'emnis']"),
              HasSubstr("job.toml:6: unknown method 'emnis'; did you mean 'emins'"));
  EXPECT_THAT(refused("seed = []"), HasSubstr("job.toml:4: seed has no values"));
  EXPECT_THAT(refused("seed = true"), HasSubstr("job.toml:4: a number or a text is due"));
  EXPECT_THAT(refused("seed = [1"), HasSubstr("job.toml:4:"));
  EXPECT_THAT(refused("seed = 1\nSeed = 2"), HasSubstr("given twice"));
  EXPECT_THAT(refused("seed = [1, 2]\ndepth = 1\nzip = ['seed', 'depth']"), HasSubstr("have 2 and 1 values"));
  EXPECT_THAT(refused("seed = {from = 0, to = 1e12}"), HasSubstr("limit"));
  EXPECT_THAT(refused("seed = {from = 1, to = 1e4}\nbatch = {from = 1, to = 1e4}"), HasSubstr("100000000 cells"));
  EXPECT_THAT(refused("exclude = {dataset = 'motfis'}"), HasSubstr("job.toml:4: unknown dataset 'motfis'"));
  EXPECT_THAT(refused("exclude = {dataset = 'MOTIFS'}"), HasSubstr("every cell is excluded"));
  EXPECT_THAT(refused("exclude = {seed = 0}"), HasSubstr("every cell is excluded"));
  EXPECT_THAT(refused("method = 'eminf'\nfeatures = 'degree'"), HasSubstr("frozen-degree"));
  EXPECT_THAT(refused("[[grid]]\nexperiment = 'ppda'"), HasSubstr("job.toml:4: the grid needs the key 'dataset'"));
}

TEST(Plan, CellsShareTheirStages) {
  const Plan plan = make_plan(job_of("model = ['gcn', 'gin']\nmethod = ['clean', 'emins', 'subinj']\nbudget = [0.03, "
                                     "0.05]\npoison_rate = [0.5, 1]\nseed = [0, 0]"),
                              {});
  const auto count = [&](const char* stage) { return std::ranges::count(plan.tasks, stage, &Task::stage); };
  EXPECT_EQ(plan.job_cells, 24);
  EXPECT_EQ(count("craft"), 2 + 1);  // subinj has no budget
  EXPECT_EQ(count("train"), 2 + 3 * 2 * 2);
}

TEST(Plan, SourceVictimCraftsForEachModel) {
  const Plan plan = make_plan(job_of("model = ['gcn', 'gin']\nmethod = 'emins'\nsource = ['gcn', 'victim']"), {});
  EXPECT_EQ(std::ranges::count(plan.tasks, "craft", &Task::stage), 2);
}

TEST(Plan, ShardsAreEvenAndKeepTasksWithTheirInputs) {
  const Plan plan =
      make_plan(job_of("method = ['clean', 'emins']\nmodel = ['gcn', 'gin']\nseed = {from = 1, to = 30}"), {});
  const std::vector<int> shards = shard_of_each(plan, 3);
  std::array<double, 3> seconds{};
  for (size_t i = 0; i < shards.size(); ++i) {
    seconds.at(shards[i]) += plan.tasks[i].seconds;
    EXPECT_TRUE(plan.tasks[i].input == no_input || shards[i] == shards[plan.tasks[i].input]);
  }
  EXPECT_LT(std::ranges::max(seconds), 1.05 * std::ranges::min(seconds));
}

}  // namespace
}  // namespace graphveil::sweep
