#include "graphveil/io/schema.hpp"

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>
#include <cmath>
#include <set>
#include <sstream>

#include "core/toml.hpp"
#include "graphveil/core/error.hpp"
#include "graphveil/io/sheet.hpp"

namespace graphveil::io {
namespace {

constexpr int64_t schema_version = 1;

void check_keys(const toml::table& table, const std::vector<std::string>& valid) {
  for (const auto& [key, value] : table) {
    if (std::ranges::count(valid, key.str()) == 0) throw InputError(unknown_word("key", key.str(), valid));
  }
}

/// Spelled as Cell::value spells a table's cell.
std::string value_of(const toml::node& node) {
  if (const auto* flag = node.as_boolean()) return **flag ? "true" : "false";
  if (node.is_number()) return Cell{{}, node.value<double>()}.value();
  require(node.is_string(), "a number or text in quotes is due");
  return node.value_or(std::string());
}

std::vector<std::string> list_at(const toml::table& table, std::string_view key) {
  std::vector<std::string> values;
  if (!table.contains(key)) return values;
  require(table[key].is_array(), R"({} must be a list, such as ["a", "b"])", key);
  for (const toml::node& item : *table[key].as_array()) values.emplace_back(trim(value_of(item)));
  return values;
}

Schema::Column parse_column(std::string_view name, const toml::node& node) {
  const toml::table* table = node.as_table();
  require(table != nullptr && table->contains("range") != table->contains("categories"),
          "either {{ range = [LEAST, MOST] }} or {{ categories = [...] }} is due");
  check_keys(*table, {"range", "categories", "blank"});
  Schema::Column column{.name = std::string(trim(name)), .categories = list_at(*table, "categories"), .blank = {}};
  if (table->contains("blank")) column.blank = value_of(table->at("blank"));
  if (table->contains("categories")) {
    std::set<std::string> distinct;
    for (const std::string& category : column.categories) distinct.insert(lower(category));
    require(!distinct.empty() && distinct.size() == column.categories.size() && !distinct.contains(""),
            "the categories must differ in more than letter case, and none may be empty");
    require(!column.blank || distinct.contains(lower(*column.blank)), "blank must be one of the categories");
    std::ranges::sort(column.categories, {}, lower);
    return column;
  }
  const std::vector<std::string> range = list_at(*table, "range");
  constexpr double largest = 1e100;
  if (range.size() == 2) {
    column.least = to_number(range[0]).value_or(largest);
    column.most = to_number(range[1]).value_or(largest);
  }
  require(-largest < column.least && column.least < column.most && column.most < largest,
          "range must be [LEAST, MOST], two numbers of which the first is the lower");
  require(!column.blank || to_number(*column.blank), "blank must be the number that an empty cell stands for");
  return column;
}

std::string in_quotes(const std::string& text) try {
  boost::locale::conv::utf_to_utf<char>(text, boost::locale::conv::stop);
  std::ostringstream out;
  out << toml::toml_formatter(toml::value(text), toml::format_flags::allow_unicode_strings);
  return std::move(out).str();
} catch (const boost::locale::conv::conversion_error&) {
  refuse("{} is not UTF-8; save the table in that encoding (\"CSV UTF-8\" in Excel)", excerpt(text));
}

std::string listed(std::vector<std::string> texts) {
  std::ranges::transform(texts, texts.begin(), in_quotes);
  return "[" + join(texts, ", ") + "]";
}

/// As a float where a whole number would not fit TOML's.
std::string number_text(double number) {
  return std::abs(number) < 1e15 ? formatted("{}", number) : formatted("{:.16e}", number);
}

}  // namespace

Schema Schema::parse(std::string_view text, const std::vector<std::string>& further_keys) try {
  const toml::table root = toml::parse(text);
  std::vector<std::string> keys = {"format", "ignore", "columns"};
  keys.insert(keys.end(), further_keys.begin(), further_keys.end());
  check_keys(root, keys);
  require(root["format"].value_or(schema_version) <= schema_version, "this file needs a newer graphveil");
  require(!root.contains("columns") || root["columns"].is_table(), "a table [columns] is due");
  Schema schema{{}, list_at(root, "ignore")};
  std::set<std::string> names;
  for (const std::string& name : schema.ignored) names.insert(lower(name));
  const toml::table none;
  for (const auto& [name, node] : root.contains("columns") ? *root["columns"].as_table() : none) {
    located(formatted("line {}: column {}", node.source().begin.line, excerpt(name.str())), [&] {
      require(names.insert(lower(trim(name.str()))).second, "it is named twice, or ignored too");
      schema.columns.push_back(parse_column(name.str(), node));
    });
  }
  std::ranges::sort(schema.columns, {}, [](const Column& column) { return lower(column.name); });
  return schema;
} catch (const toml::parse_error& error) {
  refuse("line {}: this is not valid TOML", error.source().begin.line);  // the description could quote a secret
}

std::string Schema::toml() const {
  std::string text = formatted("format = {}\nignore = {}\n\n[columns]\n", schema_version, listed(ignored));
  for (const Column& column : columns) {
    const bool number = column.categories.empty();
    text += formatted("{} = {{ {}{} }}\n", in_quotes(column.name),
                      number ? formatted("range = [{}, {}]", number_text(column.least), number_text(column.most))
                             : "categories = " + listed(column.categories),
                      column.blank ? ", blank = " + in_quotes(*column.blank) : "");
  }
  return text;
}

double Schema::radius() const {
  double square = 0;
  for (const Column& column : columns) square += column.features() > 1 ? 0.5 : 0.25;
  return std::sqrt(square);
}

std::pair<double, double> rounded_out(double least, double most) {
  if (least == most)
    return least == 0 ? std::pair(0.0, 1.0) : rounded_out(std::min(2 * least, 0.0), std::max(2 * most, 0.0));
  const auto exponent = static_cast<int>(std::floor(std::log10((most - least) / 2)));
  const double digit = (most - least) / std::pow(10.0, exponent) >= 10 ? 2 : 1;
  const double step = digit * std::pow(10.0, exponent);
  // Through text, so that 0.3 is not 0.30000000000000004.
  const auto multiple = [&](double count) {
    return to_number(formatted("{:.0f}e{}", count * digit, exponent)).value_or(0);
  };
  constexpr double slack = 1e-9;
  return {std::min(multiple(std::floor(least / step + slack)) + 0.0, least),
          std::max(multiple(std::ceil(most / step - slack)) + 0.0, most)};
}

}  // namespace graphveil::io
