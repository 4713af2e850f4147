#include "graphveil/gnn/device.hpp"

#include <cstdlib>

#include "support.hpp"

namespace graphveil::gnn {
namespace {

TEST(Device, TheRanksOfANodeTakeItsGpusInTurn) {
  std::vector<int> gpus;
  for (const char* rank : {"0", "1", "2", "3", "4"}) {
    setenv("OMPI_COMM_WORLD_LOCAL_RANK", rank, 1);
    remember_local_rank();
    unsetenv("OMPI_COMM_WORLD_LOCAL_RANK");  // as in a guarded child
    remember_local_rank();
    gpus.push_back(gpu_of_this_rank(3));
  }
  EXPECT_THAT(gpus, ElementsAre(0, 1, 2, 0, 1));
  EXPECT_THROW(gpu_of_this_rank(0), Unavailable);
}

}  // namespace
}  // namespace graphveil::gnn
