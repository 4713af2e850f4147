#include "graphveil/gnn/device.hpp"

#include <cstdlib>

#include "support.hpp"

namespace graphveil::gnn {
namespace {

TEST(Device, TheRanksOfANodeTakeItsGpusInTurn) {
  std::vector<int> gpus;
  for (const char* rank : {"0", "1", "2", "3", "4"}) {
    setenv("OMPI_COMM_WORLD_LOCAL_RANK", rank, 1);
    gpus.push_back(gpu_of_this_rank(3));
  }
  unsetenv("OMPI_COMM_WORLD_LOCAL_RANK");
  EXPECT_THAT(gpus, ElementsAre(0, 1, 2, 0, 1));
  EXPECT_THROW(gpu_of_this_rank(0), std::runtime_error);
}

}  // namespace
}  // namespace graphveil::gnn
