#include "graphveil/sites/receipt.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>

#include "graphveil/core/error.hpp"
#include "graphveil/store/digest.hpp"
#include "graphveil/store/file.hpp"
#include "graphveil/store/table.hpp"

namespace graphveil::sites {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Receipt, share, sheet, header_name, features, others)

namespace {

constexpr int receipt_version = 1;

/// The same in any format, and however the numbers are spelled.
std::vector<std::string> column_hashes(io::Sheet& sheet) {
  std::vector<uint64_t> sums(sheet.columns());
  io::Pass pass(sheet);
  for (size_t row = 0; row < sheet.rows(); ++row) {
    const auto cells = pass.row(row);
    for (size_t column = 0; column < cells.size(); ++column) {
      const io::Cell& cell = cells[column];
      const uint64_t word =
          cell.is_exact() ? std::bit_cast<uint64_t>(cell.number.value_or(0) + 0.0) : store::digest_of(cell.text).low;
      sums[column] = scramble(sums[column] ^ scramble(word));
    }
  }
  pass.finish();
  std::vector<std::string> hashes(sums.size());
  std::ranges::transform(sums, hashes.begin(), [](uint64_t sum) { return formatted("{:016x}", sum); });
  return hashes;
}

Receipt read_receipt(const fs::path& path) try {
  const auto json = nlohmann::json::parse(store::read_small_file(path));
  require(json.at("format") <= receipt_version, "{} needs a newer graphveil", path.string());
  return json.get<Receipt>();
} catch (const nlohmann::json::exception&) {
  refuse("{} is damaged, or is not the receipt that `ppda share` wrote", path.string());
}

/// The columns to write.
std::vector<size_t> check_table(io::Sheet& sheet, const Receipt& receipt) {
  std::multimap<std::string, size_t> columns;
  for (const std::string& hash : column_hashes(sheet)) columns.emplace(hash, columns.size());
  std::vector<size_t> others;
  size_t changed = 0;
  for (const auto* hashes : {&receipt.others, &receipt.features}) {
    for (const std::string& hash : *hashes) {
      const auto match = columns.find(hash);
      changed += match == columns.end() ? 1 : 0;
      if (match == columns.end()) continue;
      if (hashes == &receipt.others) others.push_back(match->second);
      columns.erase(match);
    }
  }
  require(changed == 0,
          "this is not the table as it was shared: {} of its {} columns differ, so it has been re-sorted or edited, or "
          "is another one. Its rows could get each other's clusters",
          changed, receipt.features.size() + receipt.others.size());
  std::ranges::sort(others);
  return others;
}

std::vector<std::string> read_clusters(const fs::path& path, const std::string& share, size_t rows) {
  io::Sheet sheet(path, "", {"cluster"});
  const size_t owner = sheet.column_called("share");
  const size_t row_column = sheet.column_called("row");
  const size_t cluster = sheet.column_called("cluster");
  std::vector<std::string> clusters(rows);
  size_t found = 0;
  io::Pass pass(sheet);
  for (size_t index = 0; index < sheet.rows(); ++index) {
    const auto cells = pass.row(index);
    if (cells.empty() || lower(cells[owner].text) != share) continue;
    const double row = cells[row_column].number.value_or(-1);
    pass.number(cells[cluster], cluster);
    if (row < 0 || row >= static_cast<double>(rows) || row != std::floor(row) ||
        !std::exchange(clusters[static_cast<size_t>(row)], cells[cluster].value()).empty())
      pass.fault(row_column, "is no row of the share, or repeats one");
    ++found;
  }
  pass.finish();
  require(found > 0, "this result is for another site, or for another share of this one");
  require(found == rows, "this result has only {} of the share's {} rows", found, rows);
  return clusters;
}

}  // namespace

Receipt make_receipt(std::string share, io::Sheet& sheet, const io::ColumnChoice& choice, const FeatureTable& table) {
  Receipt receipt{std::move(share), choice.sheet, "", {}, {}};
  const std::vector<std::string> hashes = column_hashes(sheet);
  for (size_t column = 0; column < hashes.size(); ++column) {
    const bool other = std::ranges::binary_search(table.other_columns, column);
    (other ? receipt.others : receipt.features).push_back(hashes[column]);
    const std::string& name = sheet.name(column);
    if (receipt.header_name.empty() && is_ascii(name) && !to_number(name)) receipt.header_name = name;
  }
  return receipt;
}

std::string encode_receipt(const Receipt& receipt) {
  nlohmann::json json = receipt;
  json["format"] = receipt_version;
  return json.dump(1) + '\n';
}

fs::path receipt_path(const fs::path& share) { return fs::path(share).replace_extension(".receipt"); }

size_t write_labels(const fs::path& table, const fs::path& receipt_file, const fs::path& result,
                    const fs::path& output) {
  store::check_new(output);
  const Receipt receipt = read_receipt(receipt_file);
  const auto sheet = located(table.string(), [&] {
    return std::make_unique<io::Sheet>(table, receipt.sheet, std::vector{receipt.header_name});
  });
  const std::vector<size_t> kept = located(table.string(), [&] { return check_table(*sheet, receipt); });
  const auto clusters = located(result.string(), [&] { return read_clusters(result, receipt.share, sheet->rows()); });

  std::vector<std::string> fields = {"row"};
  for (const size_t column : kept) {
    const std::string name = sheet->name(column).empty() ? formatted("column {}", column + 1) : sheet->name(column);
    fields.push_back(lower(name) == "row" || lower(name) == "cluster" ? name + " in the table" : name);
  }
  fields.emplace_back("cluster");
  std::string text = store::csv_line(fields);
  for (size_t row = 0; row < sheet->rows(); ++row) {
    const auto cells = sheet->row(row);
    fields = {std::to_string(row)};
    for (const size_t column : kept) fields.push_back(cells[column].shown());
    fields.push_back(clusters[row]);
    text += store::csv_line(fields);
  }
  store::create_file(output, text, store::Readers::owner);
  return sheet->rows();
}

}  // namespace graphveil::sites
