// A job file, and after a '|' a selection that overrides it.
#include "graphveil/sweep/job.hpp"

#include "graphveil/sweep/experiment.hpp"
#include "target.hpp"

namespace graphveil {
namespace {

Parameters parameters() {
  return {{"name", "", ""}, {"rate", 0.5, "", 0, 1}, choice("kind", "a", {"a", "b"}, ""), seed_parameter()};
}

const bool registered = sweep::Experiments::add("x", {parameters, nullptr, nullptr, nullptr});

}  // namespace
}  // namespace graphveil

void parse(std::string_view bytes) {
  using namespace graphveil;
  const size_t bar = bytes.find('|');
  std::vector<std::string> overrides;
  if (bar != std::string_view::npos) overrides.emplace_back(bytes.substr(bar + 1));
  for (const sweep::Grid& grid : sweep::parse_job(std::string(bytes.substr(0, bar)), "job", overrides).grids) {
    if (grid.size() < 1000) grid.for_each_cell([](const Record& /*cell*/) {});
  }
}
