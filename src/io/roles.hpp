#pragma once

#include "graphveil/io/table.hpp"
#include "io/content.hpp"

namespace graphveil::io {

enum class Role : uint8_t { open, feature, label, ignored, empty };

/// What the user has said of each column; `open` where nothing.
std::vector<Role> chosen_roles(const Sheet& sheet, const ColumnChoice& choice);

/// For a column with an open role: it is no feature if it is aside or holds ids, which is remarked on.
bool left_out(const Sheet& sheet, size_t column, const Content& content, std::vector<std::string>& remarks);

/// For a feature: remarks on it if it may be none.
void flag(const Sheet& sheet, size_t column, const Content& content, std::vector<std::string>& remarks);

}  // namespace graphveil::io
