#include "graphveil/io/table.hpp"

#include "support.hpp"

namespace graphveil {
namespace {

FeatureTable read(std::string_view text, const io::ColumnChoice& choice = {}) {
  const Scratch scratch;
  return io::read_table(scratch.write("t.csv", text), choice);
}

void expect_sample(const FeatureTable& table) {
  EXPECT_THAT(table.values, ElementsAre(1.5, 2, -3, 40.25, 5, 6));
  EXPECT_THAT(table.labels, ElementsAre(0, 1, 0));
  EXPECT_EQ(table.columns, 2);
}

TEST(Table, IsReadHoweverItWasSaved) {
  for (const char* text : {
           "a,b,label\n1.5,2,x\n-3,40.25,y\n5,6,x\n",
           "\uFEFFA,B,LABEL\r\n1.5,2,x\r\n\r\n-3,40.25,y\r\n,,\r\n5,6,x",
           "a;b;Label\n1,5;2;x\n-3;40,25;y\n5;6;x\n",
           "a\tb\tlabel\r1.5\t2\tx\r-3\t40.25\ty\r5\t6\tx\r",
           "a  b  label\n1.5  2  x\n-3 40.25 y\n5 6 x\n",
           "Ward 3, spring\n\nlabel,a,b\nx,1.5,2\ny,-3,40.25\nx,5,6\n",
           "Results,,\na,b,label\n1.5,2,x\n-3,40.25,y\n5,6,x\n",
           "\"a\",\"b\",\"label\"\n\"1.5\", 2 ,\"x, \"\"one\"\"\"\n-3,4.025e1,\"y\nz\"\n+5,6,\"x, \"\"one\"\"\"\n",
           "name,a,b,label\nann,1.5,2,1\nbo,-3,40.25,2\ncy,5,6,1.0\n",
           "a,b,label,\n1.5,2,x,\n-3,40.25,y,\n5,6,x,\n",
       }) {
    SCOPED_TRACE(text);
    expect_sample(read(text));
  }
}

TEST(Table, ColumnsAreChosenByNameOrNumber) {
  expect_sample(read("a,Note,b,kind\n1.5,,2,x\n-3,?,40.25,y\n5,no,6,x\n", {"KIND", "note"}));
  expect_sample(read("x,1.5,9,2\ny,-3,9,40.25\nx,5,9,6\n", {"1", "3"}));
  EXPECT_THAT(refusal([] { return read("a,kind\n1,x\n", {"knid", ""}); }), HasSubstr("did you mean 'kind'"));
}

TEST(Table, FaultsAreNamedByFileLineAndCause) {
  const auto refused = [](const char* text) { return refusal([&] { return read(text); }); };
  EXPECT_THAT(refused("a,b\n1,2\n\n3,\n"), HasSubstr("t.csv: line 4: column 2 ('b') is empty"));
  EXPECT_THAT(refused("a,b\n1,2\n3,inf\n"),
              HasSubstr("line 3: column 2 ('b') holds 'inf', which is not a finite number"));
  EXPECT_THAT(refused("a,b\n1,2\n3,4,5\n6,7\n"), HasSubstr("line 3: expected 2 fields, found 3"));
  EXPECT_THAT(refused("a,sex\n1,M\n2,F\n"), HasSubstr("--ignore 2"));
  EXPECT_THAT(refused("a;b\n1,234;2\n3;4\n"), HasSubstr("thousands separator"));
  EXPECT_THAT(refused("a,b\n1,\"2\n3,4\n"), HasSubstr("line 2: a quotation mark is never closed"));
  EXPECT_THAT(refused("a,b\n"), HasSubstr("no rows"));
  EXPECT_THAT(refused(""), HasSubstr("empty"));
}

}  // namespace
}  // namespace graphveil
