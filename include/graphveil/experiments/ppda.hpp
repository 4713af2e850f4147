#pragma once

#include <string>

#include "graphveil/experiments/data.hpp"
#include "graphveil/sweep/experiment.hpp"

/// The experiment `ppda`: `ppda::evaluate` on a table or on generated rows.
namespace graphveil::experiments {

/// Those that choose the rows and columns of a data set.
Parameters rows_parameters();

/// The table or the generated rows that `settings` name: `dataset`, `rows_parameters` and the evaluation's.
FeatureTable load_rows(const Record& settings, const fs::path& data_folder, bool tell);

/// The same for a task. A rank keeps the table that it used last.
const FeatureTable& rows_for(const sweep::Context& context);

/// For a generator under the paper's protocol, settles `anchors` as the paper does.
Record with_generated_anchors(Record settings);

/// What must be said beside any result of the paper's protocol.
std::string exposure_warning(double exposure);

}  // namespace graphveil::experiments
