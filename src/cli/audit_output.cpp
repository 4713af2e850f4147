#include "cli/audit_output.hpp"

#include <algorithm>
#include <numeric>

namespace graphveil::cli {

Json json_of(const sites::Report& report) {
  const ppda::Audit& audit = report.audit;
  Json object = {{"exposure", audit.exposure.share}};
  for (const ppda::Finding& finding : audit.findings) object[finding.name] = finding.recovery.share;
  if (audit.exact_rows) object["exact_rows"] = *audit.exact_rows;
  for (numeric::Index column = 0; column < std::ssize(report.features); ++column) {
    Json feature = {{"name", report.features[column]}, {"exposure", audit.exposure.features(column)}};
    for (const ppda::Finding& finding : audit.findings) feature[finding.name] = finding.recovery.features(column);
    object["features"].push_back(std::move(feature));
  }
  return object;
}

std::string text_of(const sites::Report& report) {
  constexpr size_t most_shown = 40;
  const ppda::Audit& audit = report.audit;
  const auto percent = [](double share) { return formatted("{:.1f}%", 100 * share); };
  std::vector<std::vector<std::string>> overall = {{"attack", "recovers", "open to"}};
  std::vector<std::vector<std::string>> features = {{"feature", "exposure"}};
  for (const ppda::Finding& finding : audit.findings) {
    overall.push_back({finding.name, percent(finding.recovery.share), finding.who});
    features[0].push_back(finding.name);
  }
  std::vector<numeric::Index> order(report.features.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](auto column) { return audit.exposure.features(column); });
  for (const auto column : std::span(order).first(std::min(order.size(), most_shown))) {
    features.push_back({excerpt(report.features[column]), percent(audit.exposure.features(column))});
    for (const auto& finding : audit.findings) features.back().push_back(percent(finding.recovery.features(column)));
  }
  return formatted(
      "Exposure: the server reconstructs {} of the features' variance.\n\n{}{}\n{}{}", percent(audit.exposure.share),
      aligned(overall),
      audit.exact_rows
          ? formatted("Rounding gets every binary feature right in {} of the rows.\n", percent(*audit.exact_rows))
          : "",
      aligned(features),
      order.size() > most_shown ? formatted("and {} less exposed; --json has all\n", order.size() - most_shown) : "");
}

}  // namespace graphveil::cli
