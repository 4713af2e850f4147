#include "graphveil/io/table.hpp"

#include "support.hpp"

namespace graphveil {
namespace {

FeatureTable read(std::string_view text, const io::ColumnChoice& choice = {}, const io::Schema& schema = {}) {
  const Scratch scratch;
  return located("t.csv", [&] {
    io::Sheet sheet(scratch.write("t.csv", text), choice.sheet, choice.known_names(schema));
    return io::features_of(sheet, choice, schema);
  });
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
           ",a,b,label\n7,1.5,2,x\n0,-3,40.25,y\n7,5,6,x\nTotal,3.5,48.25,\n",
           "a,b,label,\n1.5,2,x,\n-3,40.25,y,\n5,6,x,\n",
           "a\tb\tlabel\n1.5\t\t2\tx\n-3\t40.25\ty\n5\t6\tx\n",
           "a,b,label\n1.5,2,5\" x\n-3,40.25,y\n5,6,5\" x\n",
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

TEST(Table, IdsNeverBecomeFeaturesSilently) {
  const auto with_column = [](const std::string& name, const auto& value_of) {
    std::string text = "a," + name + "\n";
    for (int row = 0; row < 301; ++row) text += formatted("{}.5,{}\n", row % 7, value_of(row));
    const FeatureTable table = read(text);
    return formatted("{}: {}", table.columns, join(table.remarks, ""));
  };
  EXPECT_THAT(with_column("b", [](int row) { return 100 + row; }), MatchesRegex("1: .*row numbers.*"));
  EXPECT_THAT(with_column("b", [](int row) { return row * 100 % 301; }), MatchesRegex("1: .*row numbers.*"));
  EXPECT_THAT(with_column("PatientID", [](int row) { return row * 77 % 1000; }), MatchesRegex("1: .*ids.*"));
  EXPECT_THAT(with_column("case no", [](int row) { return formatted("x{}", row); }), MatchesRegex("1: .*names.*"));
  EXPECT_THAT(with_column("b", [](int row) { return 500000 + row * 77 % 1000; }), MatchesRegex("2: .*may be ids"));
  EXPECT_THAT(with_column("b", [](int row) { return 20240101 + row % 28; }), MatchesRegex("2: .*may be dates"));
  EXPECT_THAT(with_column("PatientName", [](int row) { return row % 2 == 0 ? "Ann" : "Bo"; }),
              MatchesRegex("1: .*names.*"));
  EXPECT_EQ(with_column("lipid", [](int row) { return row * 100 % 251; }), "2: ");
}

TEST(Schema, ScalesEncodesAndFillsAsAgreed) {
  const auto schema = io::Schema::parse(R"(ignore = ["note"]
[columns]
sex = { categories = ["M", "F"] }
Age = { range = [0, 100], blank = 50 }
ward = { categories = [1, 2, "x"] })");
  const FeatureTable table = read("WARD,note,sex,age\n1.0,a,m,25\nX,b,F,\n2,c,f,150\n", {}, schema);
  const double one = std::sqrt(0.5);
  EXPECT_THAT(table.values, ElementsAre(-0.25, 0.5, one, 0, 0, 0, -0.5, 0, 0, one, 1, -0.5, 0, one, 0));
  EXPECT_THAT(table.remarks, ElementsAre(HasSubstr("outside its range of 0 to 100 in 1 row(s), first in line 4"),
                                         HasSubstr("blank in 1 row(s)")));
  EXPECT_EQ(table.radius, 1);
  EXPECT_EQ(io::Schema::parse(schema.toml()).toml(), schema.toml());
  EXPECT_THAT(refusal([&] { return read("sex,age\nD,1\n,old\n", {}, schema); }),
              MatchesRegex(".*'ward' is not in the table.*line 2: .*'D'.*line 3: .*'old'.*line 3: .*is empty"));
  EXPECT_THAT(refusal([] { return io::Schema::parse("[columns]\na = { range = [2, 1] }"); }),
              HasSubstr("line 2: column 'a'"));
}

TEST(Schema, SlipsInItsTomlAreRefused) {
  for (const char* text : {"[[`columns]]", "[columns]\né = 1", "a = 1 б"})
    EXPECT_THAT(refusal([&] { return io::Schema::parse(text); }), HasSubstr("not valid TOML"));
}

TEST(Schema, ADraftsRangesAreRoundAndHoldTheValues) {
  EXPECT_EQ(io::rounded_out(4.3, 7.9), std::pair(4.0, 8.0));
  EXPECT_EQ(io::rounded_out(0.13, 0.66), std::pair(0.1, 0.7));
  Random random(0, "test");
  for (int trial = 0; trial < 1000; ++trial) {
    const double size = std::pow(10, 20 * random.uniform() - 10);
    const double least = size * 10 * random.normal();
    const double most = least + size;
    const auto [low, high] = io::rounded_out(least, most);
    EXPECT_TRUE(low <= least && high >= most && high - low < 2.01 * size) << least << " " << most;
  }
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
  EXPECT_THAT(refused("a,b,c\n1,x,2\n,y,NaN\n1,z\n5,x,6\n"),
              MatchesRegex(".*column 2 .*'x'.*line 3: column 1.*line 3: column 3.*line 4: expected 3.*"));
  EXPECT_THAT(refused("a;b\n1.234;2,5\n3;4\n"), HasSubstr("thousands separator"));
  EXPECT_THAT(refused("a,b\n"), HasSubstr("no rows"));
  EXPECT_THAT(refused(""), HasSubstr("empty"));
}

}  // namespace
}  // namespace graphveil
