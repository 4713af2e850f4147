#include "graphveil/parallel/team.hpp"

#include <numeric>

#include "graphveil/core/stop.hpp"
#include "support.hpp"

namespace graphveil::parallel {
namespace {

TEST(ParallelTeam, SharesCoverEverythingInOrder) {
  Team team(MPI_COMM_WORLD);
  for (const int count : {0, 2, 7}) {
    const auto [first, size] = team.share(count);
    std::vector<int64_t> own(size);
    std::iota(own.begin(), own.end(), first);
    std::vector<int64_t> all(count);
    std::iota(all.begin(), all.end(), 0);
    EXPECT_EQ(team.gather(own), all);
  }
}

TEST(ParallelTeam, AnErrorOnOneRankReachesAllAndLeavesTheTeamUsable) {
  Team team(MPI_COMM_WORLD);
  for (int culprit = 0; culprit < team.size(); ++culprit) {
    const auto fail_with = [&](const auto& error) {
      team.run([&] {
        std::array ones = {1.0};
        team.sum(ones);
        EXPECT_EQ(ones[0], team.size());
        if (team.rank() == culprit) throw error;
        team.sum(ones);
        team.gather(std::vector{1});
      });
    };
    EXPECT_EQ(refusal([&] { fail_with(InputError("bad row")); }), "bad row");
    EXPECT_THROW(fail_with(Stopped()), Stopped);
    EXPECT_THAT([&] { fail_with(std::logic_error("broken")); }, testing::ThrowsMessage<std::exception>("broken"));
  }
}

}  // namespace
}  // namespace graphveil::parallel
