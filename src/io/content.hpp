#pragma once

#include "graphveil/io/sheet.hpp"

namespace graphveil::io {

/// What a column seems to hold, by its name and its first rows.
struct Content {
  enum Kind : uint8_t { nothing, numbers, ids, dates, text };

  Kind kind = nothing;
  std::string_view
      description;      ///< Completes "column 3 holds". For numbers and text, only where they may be no feature.
  std::string example;  ///< Its first value.
};

std::vector<Content> contents_of(Sheet& sheet);

/// Whether the cell is empty, or says NA or the like.
bool is_missing(const Cell& cell);

}  // namespace graphveil::io
