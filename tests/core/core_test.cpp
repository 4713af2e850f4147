#include <cmath>

#include "graphveil/core/bytes.hpp"
#include "graphveil/core/metrics.hpp"
#include "graphveil/core/parameter.hpp"
#include "support.hpp"

namespace graphveil {
namespace {

using Labels = std::vector<int>;

TEST(Metrics, AConstantGuessHasChanceBalancedAccuracy) {
  const Labels truth = {0, 0, 0, 1};
  const Labels guess = {0, 0, 0, 0};
  EXPECT_EQ(accuracy(truth, guess), 0.75);
  EXPECT_EQ(balanced_accuracy(truth, guess), 0.5);
  EXPECT_EQ(majority_rate(truth), 0.75);
}

TEST(Metrics, ClusterScoresHaveTheirWorkedValues) {
  // Mutual information (2/3) ln 2 over the mean of ln 2 and ln 3; 2 shared pairs, where chance gives 1.2 of at
  // most 4.5.
  const Labels truth = {0, 0, 0, 1, 1, 1};
  const Labels guess = {0, 0, 1, 1, 2, 2};
  EXPECT_NEAR(normalised_mutual_information(truth, guess), 4 * std::log(2) / (3 * std::log(6)), 1e-12);
  EXPECT_NEAR(adjusted_rand_index(truth, guess), 0.8 / 3.3, 1e-12);
  const Labels renamed = {1, 1, 1, 0, 0, 0};
  EXPECT_NEAR(normalised_mutual_information(truth, renamed), 1, 1e-12);
  EXPECT_NEAR(adjusted_rand_index(truth, renamed), 1, 1e-12);
  EXPECT_EQ(normalised_mutual_information(truth, Labels(6)), 0);
}

TEST(Random, StreamsRepeatAndAreApart) {
  EXPECT_EQ(Random(1, "a").bits(), Random(1, "a").bits());
  EXPECT_NE(Random(1, "a").bits(), Random(2, "a").bits());
  EXPECT_NE(Random(1, "a").bits(), Random(1, "b").bits());
  EXPECT_NE(Random(1, "a", 0).bits(), Random(1, "a", 1).bits());
}

TEST(Random, NormalDrawsHaveTheirMoments) {
  Random random(0, "test");
  constexpr int draws = 40000;
  double sum = 0;
  double squares = 0;
  for (int i = 0; i < draws; ++i) {
    const double value = random.normal();
    sum += value;
    squares += value * value;
  }
  EXPECT_NEAR(sum / draws, 0, 0.02);  // four standard errors
  EXPECT_NEAR(squares / draws, 1, 0.03);
}

TEST(Parameters, ValuesAreCheckedAndPutInOneSpelling) {
  const Parameters parameters = {
      {"batch_size", 32, "", 1, 100}, {"rate", 0.5, "", 0, 1}, choice("model", "gcn", {"gcn", "sage"}, "")};
  EXPECT_EQ(settings_for(parameters, {{"Batch-Size", "8"}, {"rate", 1}, {"model", "SAGE"}}),
            (Record{{"batch_size", 8}, {"rate", 1.0}, {"model", "sage"}}));
  const auto refused = [&](const Record& given) { return refusal([&] { return settings_for(parameters, given); }); };
  EXPECT_THAT(refused({{"modle", "gcn"}}), HasSubstr("did you mean 'model'"));
  EXPECT_THAT(refused({{"model", "saga"}}), HasSubstr("did you mean 'sage'"));
  EXPECT_THAT(refused({{"rate", 1.5}}), HasSubstr("from 0 to 1"));
  EXPECT_THAT(refused({{"rate", "nan"}}), HasSubstr("must be a number"));
  EXPECT_THAT(refused({{"batch_size", 2.5}}), HasSubstr("whole number"));
}

TEST(Text, DurationsAreRead) {
  EXPECT_EQ(parse_duration("90"), 90);
  EXPECT_EQ(parse_duration("1.5m"), 90);
  EXPECT_EQ(parse_duration("1:30:05"), 5405);
  EXPECT_THAT(refusal([] { return parse_duration("10:00"); }), HasSubstr("not a duration"));
}

TEST(Bytes, TheEncodingIsFixedAndRefusesEveryTruncation) {
  const Record record = {{"a", 258}, {"b", "xy"}};
  const std::string bytes = encode(record);
  EXPECT_EQ(bytes, std::string("\2\1a\0\2\1\0\0\0\0\0\0\1b\2\2xy", 18));
  EXPECT_EQ(decode<Record>(bytes), record);
  for (size_t size = 0; size < bytes.size(); ++size)
    EXPECT_THROW(decode<Record>(bytes.substr(0, size)), std::runtime_error);
}

}  // namespace
}  // namespace graphveil
