#include "graphveil/core/bytes.hpp"
#include "graphveil/store/frames.hpp"
#include "graphveil/sweep/folder.hpp"
#include "support.hpp"

namespace graphveil::sweep {
namespace {

TEST(Ledger, TheLastRunsWordStands) {
  const Scratch scratch;
  Ledger written(scratch.path);
  Journal(scratch.path, "z", "old", written)
      .write({{Event::done, {0, 1}}, {Event::failed, {0, 2}}, {Event::done, {0, 3}}});
  Journal second(scratch.path, "a", "new", written);
  second.write(Entry{Event::released, {0, 1}});
  second.write({Event::done, {0, 2}}, "artefact");

  const Ledger ledger(scratch.path);
  EXPECT_EQ(ledger.find({0, 1}), nullptr);
  EXPECT_EQ(ledger.artefact(*ledger.find({0, 2})), "artefact");
  EXPECT_EQ(ledger.run_of(*ledger.find({0, 2})).build, "new");
  EXPECT_EQ(ledger.run_of(*ledger.find({0, 3})).build, "old");
}

TEST(Ledger, StateFromALaterReleaseIsRefused) {
  const Scratch scratch;
  scratch.write("00000001-b-r.journal", store::framed(encode(state_version + 1)));
  EXPECT_THAT(refusal([&] { return Ledger(scratch.path); }), HasSubstr("needs a newer graphveil"));
}

TEST(Manifest, EarlierCellsGetTheDefaultOfAParameterAddedSince) {
  Ledger ledger({});
  ledger.begin_run({});
  ledger.enter({Event::done, {0, 1}});
  Manifest earlier;
  earlier.schemas = {{"e", {{"seed", 0}}, {}}};
  earlier.data = {{"d", "hash"}};
  earlier.cells = {{0, 0, encode_values({{"seed", 5}}), {{{0, 1}}}}, {0, 0, encode_values({{"seed", 6}}), {{{0, 2}}}}};
  Manifest now;
  now.schemas = {{"e", {{"noise", 0.5}, {"seed", 0}}, {}}};
  now.keep_finished(earlier, ledger);
  ASSERT_EQ(now.cells.size(), 1);
  EXPECT_EQ(now.settings_of(now.cells[0]), (Record{{"noise", 0.5}, {"seed", 5}}));
}

}  // namespace
}  // namespace graphveil::sweep
