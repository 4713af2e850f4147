#include "graphveil/ppda/privacy.hpp"

#include "graphveil/ppda/audit.hpp"
#include "support.hpp"

namespace graphveil::ppda {
namespace {

using namespace numeric;

FeatureTable table_of(const RowMajor& rows) {
  FeatureTable table;
  table.rows = rows.rows();
  table.columns = rows.cols();
  table.values.assign(rows.data(), rows.data() + rows.size());
  return table;
}

Audit audited(const Matrix& rows, const Record& given) {
  const FeatureTable table = table_of(rows);
  const Record settings = settings_for(exchange_parameters() + Parameters{seed_parameter()}, given);
  parallel::Team team;
  return audit(Sight(team, table, exchange(team, table, settings, Blinding::throwaway(table, settings))), false, 0);
}

double share_of(const Audit& audit, const std::string& attack) {
  return std::ranges::find(audit.findings, attack, &Finding::name)->recovery.share;
}

// The first two words of ChaCha20's stream for a key and a nonce of zeros (RFC 8439, appendix A.1).
TEST(Secret, DrawsFromChaCha20) {
  const Vector draws = Secret::from_hex(std::string(64, '0')).normals(0, 2);
  const double length = std::sqrt(-2 * std::log(static_cast<double>(0x903df1a0ade0b876) * 0x1p-64));
  const double angle = 2 * M_PI * static_cast<double>(0x28bd8653e56a5d40) * 0x1p-64;
  EXPECT_NEAR(draws(0), length * std::cos(angle), 1e-14);
  EXPECT_NEAR(draws(1), length * std::sin(angle), 1e-14);
  EXPECT_NE(Secret::fresh().hex(), Secret::fresh().hex());
}

TEST(Anchors, AreARegularSimplexAlongOrthonormalAxes) {
  const Matrix corners = regular_simplex(4, 3);
  const Matrix edges = 24 * (Matrix::Ones(4, 4) - Matrix::Identity(4, 4));  // a tetrahedron's edge^2 is 8/3 radius^2
  EXPECT_LT((squared_distances(corners, corners) - edges).norm(), 1e-12);
  const Placement placement(Secret::throwaway(0), 9, 3, 1);
  EXPECT_LT((placement.axes.transpose() * placement.axes - Matrix::Identity(3, 3)).norm(), 1e-14);
}

// Delta is the integral of what one density has beyond e^epsilon times the other.
TEST(Privacy, TheNoiseIsJustEnough) {
  for (const auto [epsilon, delta] : {std::pair{1.0, 1e-5}, {0.1, 1e-3}, {20.0, 1e-8}}) {
    const double deviation = gaussian_deviation(epsilon, delta);
    const auto density = [&](double x) {
      return std::exp(-x * x / (2 * deviation * deviation)) / (deviation * std::sqrt(2 * M_PI));
    };
    const double step = deviation / 2000;
    double excess = 0;
    for (int i = -40000; i < 40000; ++i)
      excess += step * std::max(0.0, density(i * step - 1) - std::exp(epsilon) * density(i * step));
    EXPECT_NEAR(excess / delta, 1, 1e-4) << epsilon;
  }
}

TEST(Privacy, ClipsAndThenAddsNoiseForTwiceTheRadius) {
  const Mechanism mechanism({{"epsilon", 1000.0}, {"delta", 1e-5}, {"clip_radius", 5.0}}, 1);
  Matrix rows = RowVector{{30, 40}}.replicate(10000, 1);
  mechanism.apply(rows, Random(0, "test").permutation(10000), Secret::throwaway(0));
  const double deviation = 10 * gaussian_deviation(1000, 1e-5);
  EXPECT_LT((rows.colwise().mean() - RowVector{{3, 4}}).norm(), 0.05 * deviation);
  EXPECT_NEAR(centred(rows).norm() / std::sqrt(20000), deviation, 0.02 * deviation);  // four standard errors
  EXPECT_THAT(refusal([] { return Mechanism({{"epsilon", 1.0}, {"delta", 1e-5}, {"clip_radius", 0.0}}, 0); }),
              HasSubstr("public bound"));
}

TEST(Audit, EachKnownRowGivesAwayOneDirection) {
  Random random(0, "test");
  const Audit found = audited(gaussian(2000, 50, random), {});
  EXPECT_NEAR(share_of(found, "known_anchors"), 1, 1e-9);
  EXPECT_NEAR(share_of(found, "known_rows_5"), 0.1, 0.01);
  EXPECT_NEAR(share_of(found, "known_rows_20"), 0.4, 0.01);
  EXPECT_NEAR(share_of(found, "known_rows_d_plus_1"), 1, 1e-9);
  EXPECT_LT(found.exposure.share, 0.02);
}

TEST(Audit, ADominantFeatureIsTheFirstAxis) {
  Random random(0, "test");
  Matrix rows = gaussian(500, 30, random);
  rows.col(7) *= 100;
  const Audit found = audited(rows, {});
  EXPECT_GT(found.exposure.share, 0.99);
  EXPECT_GT(found.exposure.features(7), 0.999);
  EXPECT_LT(found.exposure.features.sum(), 2);
}

TEST(Audit, ABinaryFeatureShowsAsAnAxisWithTwoValues) {
  Random random(0, "test");
  Matrix rows = 0.05 * gaussian(300, 13, random);
  rows.colwise() += Vector(0.2 * gaussian(300, 1, random));  // which makes the first axis
  rows.col(0) = (gaussian(300, 1, random).array() > 0).cast<double>();
  const Audit found = audited(rows, {});
  EXPECT_GT(found.exposure.features(0), 0.9);
  EXPECT_GT(share_of(found, "nearest_axis"), 0.9);
}

TEST(Audit, RoundingRecoversBinaryRowsFromTooFewPublicAnchors) {
  Random random(0, "test");
  const Matrix rows = (gaussian(200, 100, random).array() > 0).cast<double>();
  const Audit found = audited(rows, {{"protocol", "paper"}, {"public_anchors", "random"}, {"anchors", 96}});
  EXPECT_NEAR(share_of(found, "known_anchors"), 0.95, 0.01);  // 95 directions of 100
  EXPECT_GT(found.exposure.share, 0.995);
  EXPECT_GT(found.exact_rows, 0.9);
}

TEST(Audit, NoiseHidesRowsEvenFromTheKeysHolder) {
  Random random(0, "test");
  const Matrix rows = gaussian(2000, 10, random).rowwise().normalized();
  const double noise = std::pow(2 * gaussian_deviation(10, 1e-5), 2);
  EXPECT_NEAR(share_of(audited(rows, {{"epsilon", 10.0}, {"clip_radius", 1.0}}), "known_anchors"), 0.1 / (0.1 + noise),
              0.02);
}

}  // namespace
}  // namespace graphveil::ppda
