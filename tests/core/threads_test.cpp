#include "graphveil/core/threads.hpp"

#include <atomic>
#include <thread>

#include "graphveil/cloak/cloak.hpp"
#include "graphveil/core/stop.hpp"
#include "graphveil/defence/defence.hpp"
#include "support.hpp"

namespace graphveil {
namespace {

auto on_threads(int count, const auto& work) {
  struct Restore {
    ~Restore() { threads::use(1); }
  } const restore;
  threads::use(count);
  return work();
}

TEST(Threads, WorkAtTheSameTime) {
  std::atomic<int> arrived = 0;
  const auto met_the_others = [&](size_t) {
    ++arrived;
    for (const Stopwatch watch; arrived < 3 && watch.seconds() < 60;) std::this_thread::yield();
    return arrived.load();
  };
  EXPECT_THAT(on_threads(3, [&] { return threads::map(3, met_the_others); }), ElementsAre(3, 3, 3));
}

TEST(Threads, NestedCallsVisitEachIndexOnce) {
  const auto nested = [] {
    return threads::map(50, [](size_t i) { return threads::map(i, [i](size_t j) { return 100 * i + j; }); });
  };
  EXPECT_EQ(on_threads(3, nested)[49][48], 4948);
  EXPECT_EQ(on_threads(3, nested), nested());
}

TEST(Threads, TheFirstErrorIsThrown) {
  const auto failing = [] { threads::for_each(100, [](size_t i) { require(i % 30 != 29, "index {}", i); }); };
  EXPECT_EQ(refusal([&] { on_threads(3, failing); }), "index 29");
}

/// Large enough for a batch to be cut into parts.
std::vector<Graph> large_graphs() {
  Random random(0, "test");
  std::vector<Graph> graphs(40);
  for (Graph& graph : graphs) graph = random_graph(random, 30 + random.below(60), 0.1, 5);
  return graphs;
}

TEST(Threads, DoNotChangeAVictim) {
  const std::vector<Graph> graphs = large_graphs();
  for (const char* name : {"none", "drop-edges", "adversarial-structure", "adversarial-features"}) {
    const auto trained = [&] {
      Record result = defence::train_victim(
          {views_of(graphs), views_of(graphs), views_of(graphs), 2},
          settings_for(defence::parameters(), {{"model", "gin"}, {"defence", name}, {"epochs", 3}}));
      result.set("train_seconds", 0);
      return result;
    };
    EXPECT_EQ(on_threads(3, trained), trained()) << name;
  }
}

TEST(Threads, DoNotChangeACloak) {
  const std::vector<Graph> graphs = large_graphs();
  const Record settings =
      settings_for(cloak::all_parameters() + Parameters{seed_parameter()}, {{"craft_steps", 5}, {"veil_trials", 3}});
  for (const char* method : {"emins", "eminf", "veil"}) {
    const auto crafted = [&] { return cloak::craft(method, {views_of(graphs), 2, settings}); };
    EXPECT_EQ(on_threads(3, crafted), crafted()) << method;
  }
}

}  // namespace
}  // namespace graphveil
