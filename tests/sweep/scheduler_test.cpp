#include "graphveil/sweep/scheduler.hpp"

#include "support.hpp"

namespace graphveil::sweep {
namespace {

Task task(double seconds, int data = 0, int input = no_input, int ranks = 1) {
  return {.id = {}, .data = data, .seconds = seconds, .input = input, .ranks = ranks};
}

std::vector<int> order_on_one_rank(const std::vector<Task>& tasks, std::vector<Duty> duties = {}) {
  duties.resize(tasks.size(), Duty::run);
  Scheduler scheduler(tasks, duties, 1);
  std::vector<int> order;
  while (const auto next = scheduler.next()) {
    order.push_back(next->task);
    scheduler.hand_back(0);
    scheduler.succeed(next->task);
  }
  return order;
}

TEST(Scheduler, TheLongestChainStartsFirst) {
  EXPECT_THAT(order_on_one_rank({task(5), task(1), task(20, 0, 1), task(10)}), ElementsAre(1, 2, 3, 0));
}

TEST(Scheduler, ARankStaysWithItsDataUnlessOtherWorkIsFarLonger) {
  EXPECT_THAT(order_on_one_rank({task(10, 0), task(9, 1), task(8, 0), task(2, 0), task(7, 1)}),
              ElementsAre(0, 2, 1, 4, 3));
}

TEST(Scheduler, FinishedTasksAreSkippedAndLoneOnesGoLast) {
  EXPECT_THAT(order_on_one_rank({task(9), task(50), task(1, 0, 0)}, {Duty::none, Duty::alone}), ElementsAre(2, 1));
}

TEST(Scheduler, AnyPlanRunsEachTaskOnceInOrderAndWithoutOverlap) {
  for (int seed = 0; seed < 200; ++seed) {
    Random random(seed, "test");
    const int ranks = 1 + random.below(5);
    std::vector<Task> tasks;
    std::vector<Duty> duties;
    for (int i = 0; i < 30; ++i) {
      tasks.push_back(task(10 * random.uniform(), random.below(3), random.below(i + 1) - 1,
                           random.below(4) == 0 ? 1 + random.below(ranks) : 1));
      duties.push_back(random.below(10) == 0 ? Duty::alone : Duty::run);
    }
    Scheduler scheduler(tasks, duties, ranks);
    std::vector<Assignment> running;
    std::set<int> busy;
    std::set<int> finished;
    do {
      while (const auto next = scheduler.next()) {
        ASSERT_EQ(std::ssize(next->ranks), tasks[next->task].ranks);
        ASSERT_TRUE(tasks[next->task].input == no_input || finished.contains(tasks[next->task].input));
        for (const int rank : next->ranks) ASSERT_TRUE(rank < ranks && busy.insert(rank).second);
        running.push_back(*next);
      }
      ASSERT_FALSE(running.empty());
      for (const Assignment& one : running) ASSERT_TRUE(duties[one.task] != Duty::alone || running.size() == 1);
      random.shuffle(running);
      for (const int rank : running.back().ranks) {
        busy.erase(rank);
        scheduler.hand_back(rank);
      }
      scheduler.succeed(running.back().task);
      ASSERT_TRUE(finished.insert(running.back().task).second);
      running.pop_back();
    } while (finished.size() < tasks.size());
    EXPECT_FALSE(scheduler.next());
  }
}

}  // namespace
}  // namespace graphveil::sweep
