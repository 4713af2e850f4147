#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace graphveil::io {

/// A text file as records of fields, with its separator worked out. Blank records are left out.
class Delimited {
 public:
  explicit Delimited(const std::filesystem::path& path);
  Delimited(const Delimited&) = delete;
  Delimited& operator=(const Delimited&) = delete;

  [[nodiscard]] size_t size() const { return records_.size(); }
  [[nodiscard]] int64_t line(size_t record) const { return records_[record].line; }
  /// The number of fields that most records have.
  [[nodiscard]] size_t width() const { return width_; }

  /// Trimmed, and valid until the next call.
  const std::vector<std::string_view>& fields(size_t record) { return split_with(record, separator_); }

  /// Takes a decimal comma too, where the comma is not the separator.
  std::optional<double> number(std::string_view field);

  /// Whether numbers were met that are wrong unless the comma is a decimal mark, and nothing shows that it is.
  [[nodiscard]] bool commas_are_ambiguous() const { return comma_seen_ && (point_seen_ || !decimal_comma_seen_); }

 private:
  struct Record {
    std::string_view text;
    int64_t line;
  };

  void find_records();
  void choose_separator();
  const std::vector<std::string_view>& split_with(size_t record, char separator);

  std::string text_;
  std::vector<Record> records_;
  char separator_ = ',';
  size_t width_ = 1;
  bool comma_seen_ = false, decimal_comma_seen_ = false, point_seen_ = false;
  std::vector<std::string> unquoted_;
  std::vector<std::string_view> fields_;
};

}  // namespace graphveil::io
