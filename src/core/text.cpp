#include "graphveil/core/text.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <numeric>
#include <ranges>
#include <utility>

#include "graphveil/core/error.hpp"

namespace graphveil {
namespace {

/// Two swapped neighbours are one slip.
size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector cost(from.size() + 1, std::vector<size_t>(to.size() + 1));
  std::iota(cost[0].begin(), cost[0].end(), size_t{0});
  for (size_t i = 1; i <= from.size(); ++i) {
    cost[i][0] = i;
    for (size_t j = 1; j <= to.size(); ++j) {
      cost[i][j] =
          std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1, cost[i - 1][j - 1] + (from[i - 1] != to[j - 1] ? 1 : 0)});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1])
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
    }
  }
  return cost.back().back();
}

}  // namespace

std::string vformatted(std::string_view pattern, std::format_args arguments) {
  return std::vformat(pattern, arguments);
}

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char letter) { return letter < 128; });
}

std::string lower(std::string_view text) {
  std::string result(text);
  for (char& letter : result) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return result;
}

std::string_view trim(std::string_view text) {
  const auto blank = [](char letter) { return letter == ' ' || letter == '\t' || letter == '\r' || letter == '\n'; };
  while (!text.empty() && blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && blank(text.back())) text.remove_suffix(1);
  return text;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (const auto part : std::views::split(text, separator)) parts.push_back(trim({part.begin(), part.end()}));
  return parts;
}

std::string join(std::span<const std::string> parts, std::string_view separator) {
  std::string result;
  for (size_t i = 0; i < parts.size(); ++i) result.append(i > 0 ? separator : "").append(parts[i]);
  return result;
}

std::optional<double> to_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size() || !std::isfinite(number)) return std::nullopt;
  return number;
}

std::string excerpt(std::string_view text) {
  constexpr size_t longest = 80;
  std::string shown(text.substr(0, longest));
  std::ranges::replace_if(shown, [](unsigned char letter) { return std::iscntrl(letter) != 0; }, '?');
  return "'" + shown + (text.size() > longest ? "...'" : "'");
}

std::string unknown_word(std::string_view kind, std::string_view word, std::span<const std::string> valid) {
  if (valid.empty()) return formatted("unknown {} {}", kind, excerpt(word));
  const std::string wanted = lower(word.substr(0, 100));
  const auto nearest =
      std::ranges::min_element(valid, {}, [&](const std::string& name) { return edit_distance(wanted, lower(name)); });
  constexpr size_t most_listed = 40;
  return formatted("unknown {} {}; did you mean '{}'?{}", kind, excerpt(word), *nearest,
                   valid.size() <= most_listed ? " Valid: " + join(valid, ", ") : "");
}

double parse_duration(std::string_view text) {
  const auto number = [&](std::string_view part) {
    const double value = to_number(trim(part)).value_or(-1);
    require(value >= 0, "{} is not a duration such as 90s, 15m, 2h, 1d or 1:30:00", excerpt(text));
    return value;
  };
  if (const auto clock = split(text, ':'); clock.size() == 3) {
    return 3600 * number(clock[0]) + 60 * number(clock[1]) + number(clock[2]);
  }
  for (const auto& [unit, seconds] : {std::pair{'s', 1}, {'m', 60}, {'h', 3600}, {'d', 86400}}) {
    if (text.ends_with(unit)) return seconds * number(text.substr(0, text.size() - 1));
  }
  return number(text);
}

std::string describe_duration(double seconds) {
  if (seconds < 10) return formatted("{:.1f} s", seconds);
  if (seconds < 120) return formatted("{:.0f} s", seconds);
  if (seconds < 7200) return formatted("{:.0f} min", seconds / 60);
  return formatted("{:.1f} h", seconds / 3600);
}

std::string aligned(const std::vector<std::vector<std::string>>& rows) {
  std::vector<size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const auto& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      text += row[i];
      if (i + 1 < row.size()) text.append(widths[i] + 2 - row[i].size(), ' ');
    }
    text += '\n';
  }
  return text;
}

void note(std::string_view line) { std::fputs(formatted("graphveil: {}\n", line).c_str(), stderr); }

}  // namespace graphveil
