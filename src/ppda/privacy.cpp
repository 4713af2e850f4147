#include "graphveil/ppda/privacy.hpp"

#include <cmath>
#include <numbers>

#include "graphveil/core/error.hpp"

namespace graphveil::ppda {

Parameters privacy_parameters() {
  return {{"epsilon", 0.0, "adds noise for local differential privacy at this epsilon; 0 adds none", 0, 1000},
          {"delta", 1e-5, "the delta that goes with epsilon", 1e-30, 0.5}};
}

const Parameter& clip_parameter() {
  static const Parameter clip{"clip_radius", 0.0,
                              "with epsilon, rows are cut back to this norm; 0 takes the most that a schema allows", 0,
                              1e100};
  return clip;
}

double gaussian_deviation(double epsilon, double delta) {
  const auto below = [](long double x) { return std::erfc(-x / std::numbers::sqrt2_v<long double>) / 2; };
  const auto enough = [&](long double deviation) {
    return below(0.5L / deviation - epsilon * deviation) -
               std::exp(static_cast<long double>(epsilon)) * below(-0.5L / deviation - epsilon * deviation) <=
           delta;
  };
  double low = 0;
  double high = 1;
  while (!enough(high)) high *= 2;
  while (high - low > 1e-12 * high) {
    const double middle = (low + high) / 2;
    (enough(middle) ? high : low) = middle;
  }
  return high;
}

Mechanism::Mechanism(const Record& settings, double public_radius) {
  const double epsilon = settings.real("epsilon");
  if (epsilon == 0) return;
  require(epsilon >= 1e-6, "epsilon must be 0 or at least 1e-6");
  radius = settings.real("clip_radius") > 0 ? settings.real("clip_radius") : public_radius;
  require(radius > 0,
          "epsilon needs a public bound on the rows: a schema or a clip radius (for sites, in the key: see `ppda "
          "keygen`)");
  deviation = 2 * radius * gaussian_deviation(epsilon, settings.real("delta"));
}

void Mechanism::apply(numeric::Matrix& rows, std::span<const int> indices, const Secret& noise) const {
  for (numeric::Index i = 0; is_on() && i < rows.rows(); ++i) {
    rows.row(i) *= radius / std::max(rows.row(i).norm(), radius);
    rows.row(i) += deviation * noise.normals(indices[i], rows.cols());
  }
}

}  // namespace graphveil::ppda
