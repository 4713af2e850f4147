#pragma once

#include <format>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace graphveil {

std::string vformatted(std::string_view pattern, std::format_args arguments);

/// std::format, with its machinery compiled once rather than in every source file.
template <class... Arguments>
std::string formatted(std::format_string<const Arguments&...> pattern, const Arguments&... arguments) {
  return vformatted(pattern.get(), std::make_format_args(arguments...));
}

bool is_ascii(std::string_view text);
std::string lower(std::string_view text);
std::string_view trim(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(std::span<const std::string> parts, std::string_view separator);

/// The whole of `text` as a finite number, or nothing.
std::optional<double> to_number(std::string_view text);

/// A user's text in quotes, shortened and without control characters, for a message.
std::string excerpt(std::string_view text);

/// "unknown KIND 'word'; did you mean 'nearest'? Valid: ...".
std::string unknown_word(std::string_view kind, std::string_view word, std::span<const std::string> valid);

/// Seconds from "90", "90s", "15m", "2h", "1d" or "H:MM:SS".
double parse_duration(std::string_view text);
std::string describe_duration(double seconds);

/// Rows of cells as aligned columns.
std::string aligned(const std::vector<std::vector<std::string>>& rows);

/// Writes one line to standard error.
void note(std::string_view line);

}  // namespace graphveil
