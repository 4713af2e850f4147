#pragma once

#include "graphveil/core/feature_table.hpp"
#include "graphveil/io/table.hpp"
#include "graphveil/sites/key.hpp"

namespace graphveil::sites {

/// Stays at the site, and ties a share to the table as it was. A hash of the rows inside the share would let a
/// guess be tested, and so void differential privacy.
struct Receipt {
  std::string share;
  std::string sheet, header_name;  ///< How the table was opened.
  /// A hash of each column's values in their order. The columns that gave no feature go into the result.
  std::vector<std::string> features, others;
};

Receipt make_receipt(std::string share, io::Sheet& sheet, const io::ColumnChoice& choice, const FeatureTable& table);
std::string encode_receipt(const Receipt& receipt);

/// The receipt of a share file.
fs::path receipt_path(const fs::path& share);

/// Writes the table's ids and its other columns that gave no feature, each row with its cluster in `result`. Refuses
/// unless the table is as it was shared, and the result is that share's. Returns the number of rows.
size_t write_labels(const fs::path& table, const fs::path& receipt_file, const fs::path& result,
                    const fs::path& output);

}  // namespace graphveil::sites
