#include <gtest/gtest.h>

#include "graphveil/gnn/backend.hpp"
#include "graphveil/parallel/session.hpp"

// Suites whose names start with Parallel run on 1, 2 and 3 ranks. The launcher fails if any rank does.
int main(int count, char** arguments) {
  graphveil::gnn::use_one_thread();
  const graphveil::parallel::Session session;
  testing::InitGoogleTest(&count, arguments);
  return RUN_ALL_TESTS();
}
