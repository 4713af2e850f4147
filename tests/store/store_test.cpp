#include <future>
#include <sstream>
#include <thread>

#include "graphveil/core/bytes.hpp"
#include "graphveil/store/digest.hpp"
#include "graphveil/store/frames.hpp"
#include "graphveil/store/lease.hpp"
#include "graphveil/store/results.hpp"
#include "support.hpp"

namespace graphveil::store {
namespace {

std::vector<std::string> frames_in(std::string_view bytes) {
  std::vector<std::string> found;
  for_each_frame(bytes, [&](std::string_view payload) { found.emplace_back(payload); });
  return found;
}

TEST(Digest, IsXxh3) { EXPECT_EQ(digest_of("").hex(), "99aa06d3014798d86001c324468d497f"); }

TEST(Frames, ATornOrDamagedOneCostsOnlyItself) {
  const std::string middle = framed("second");
  for (size_t i = 0; i < middle.size(); ++i) {
    std::string flipped = middle;
    flipped[i] ^= 16;
    for (const std::string& broken : {flipped, middle.substr(0, i), middle.substr(0, i) + std::string(64, '\0')}) {
      EXPECT_THAT(frames_in(framed("first") + broken), ElementsAre("first"));
      EXPECT_THAT(frames_in(framed("first") + broken + framed("third")), ElementsAre("first", "third"));
    }
  }
}

Table table_of(const std::string& name, const std::vector<Record>& rows) {
  Table table{name, {}};
  for (const auto& [column, example] : rows[0]) {
    table.columns.emplace_back(column, example);
    for (const Record& row : rows) table.columns.back().push(row.at(column));
  }
  return table;
}

std::string csv_of(const std::vector<Table>& tables) {
  std::ostringstream text;
  write_csv(tables, text);
  return text.str();
}

TEST(Csv, TextStaysText) {
  const Table table = table_of("t", {{{"text", "=1+1"}, {"number", -0.1}},
                                     {{"text", "a,\"b\"\nc"}, {"number", std::nan("")}},
                                     {{"text", " @x"}, {"number", 1e-30}},
                                     {{"text", "IMDB-BINARY"}, {"number", 2.0}}});
  EXPECT_EQ(csv_of({table}), "text,number\n'=1+1,-0.1\n\"a,\"\"b\"\"\nc\",\n' @x,1e-30\nIMDB-BINARY,2\n");
}

TEST(Csv, SeveralTablesShareOneHeader) {
  EXPECT_EQ(csv_of({table_of("x", {{{"a", 1}, {"b", 2}}}), table_of("y", {{{"c", 3}, {"a", 4}}})}),
            "experiment,a,b,c\nx,1,2,\ny,4,,3\n");
}

TEST(Results, ReadBackWhole) {
  const Scratch scratch;
  std::vector<Table> tables = {
      table_of("a", {{{"n", int64_t{1} << 60}, {"x", 0.1}, {"s", std::string(3000, 'y') + "é"}},
                     {{"n", -1}, {"x", std::nan("")}, {"s", ""}}}),
      {"empty", {{"n", 0}}}};
  write_results(scratch.path / "r.h5", tables, {{"job", std::string(100000, '#')}});
  EXPECT_EQ(csv_of(read_results(scratch.path / "r.h5")), csv_of(tables));
  EXPECT_THAT(refusal([&] { return read_results(scratch.write("other.h5", "text")); }),
              HasSubstr("not a graphveil results file"));
}

TEST(Lease, AdmitsOnlyOtherShardsOfTheSameSplit) {
  const Scratch scratch;
  {
    const Lease first(scratch.path, "first", {0, 2, "plan"});
    const Lease second(scratch.path, "second", {1, 2, "plan"});
    std::vector<std::future<std::string>> attempts;
    for (const Claim& claim : {Claim{0, 2, "plan"}, {2, 3, "plan"}, {0, 1, "plan"}, {1, 2, "other"}}) {
      attempts.push_back(
          std::async([&, claim] { return refusal([&] { const Lease lease(scratch.path, unique_name(), claim); }); }));
    }
    for (auto& attempt : attempts) EXPECT_THAT(attempt.get(), HasSubstr("in use by process"));
    EXPECT_THAT(Lease::holders(scratch.path), ElementsAre("first", "second"));
  }
  EXPECT_THAT(Lease::holders(scratch.path), ElementsAre());
}

TEST(Lease, OneOnAnotherMachineLivesWhileItIsRenewed) {
  const Scratch scratch;
  const auto path = scratch.write("far.lease", framed(encode(Lease::Holder{"node7", "elsewhere", 1, "1", {}})));
  {
    const std::jthread renewer([&](const std::stop_token& token) {
      for (; !token.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(20))) {
        fs::last_write_time(path, fs::file_time_type::clock::now());
      }
    });
    EXPECT_THAT(refusal([&] { const Lease lease(scratch.path, "near", {}); }), HasSubstr("on node7"));
  }
  const Lease lease(scratch.path, "near", {}, 0.3);
  EXPECT_THAT(Lease::holders(scratch.path), ElementsAre("near"));
  fs::remove(scratch.path / "near.lease");
  EXPECT_THROW(lease.renew(), std::runtime_error);
}

}  // namespace
}  // namespace graphveil::store
