// Excel's binary workbooks.
#include <freexl.h>

#include "graphveil/core/error.hpp"
#include "io/records.hpp"

namespace graphveil::io {
namespace {

void check(int status) {
  require(status == FREEXL_OK, "this workbook is damaged, encrypted or of an unknown kind (FreeXL's code {})", status);
}

std::unique_ptr<Grid> read_sheet(const void* book, size_t sheet) {
  check(freexl_select_active_worksheet(book, static_cast<uint16_t>(sheet)));
  unsigned rows = 0;
  uint16_t columns = 0;
  check(freexl_worksheet_dimensions(book, &rows, &columns));
  auto grid = std::make_unique<Grid>(std::max(rows, 1U), std::max<size_t>(columns, 1));
  for (unsigned row = 0; row < rows; ++row) {
    for (uint16_t column = 0; column < columns; ++column) {
      FreeXL_CellValue cell;
      check(freexl_get_cell_value(book, row, column, &cell));
      if (cell.type == FREEXL_CELL_INT) {
        grid->set_whole(row, column, cell.value.int_value);
      } else if (cell.type == FREEXL_CELL_DOUBLE) {
        grid->set(row, column, cell.value.double_value);
      } else if (cell.type != FREEXL_CELL_NULL && cell.value.text_value != nullptr) {
        grid->set(row, column, cell.value.text_value);
      }
    }
  }
  grid->drop_blank_rows();
  grid->blank_complaint = "is empty, or a formula, which is read from .xlsx only";
  return grid;
}

}  // namespace

std::unique_ptr<Records> read_xls(const std::filesystem::path& path, const std::string& part) {
  const void* opened = nullptr;
  const int status = freexl_open(path.c_str(), &opened);
  const std::unique_ptr<const void, int (*)(const void*)> book(opened, freexl_close);
  check(status);
  unsigned protection = 0;
  check(freexl_get_info(opened, FREEXL_BIFF_PASSWORD, &protection));
  require(protection != FREEXL_BIFF_OBFUSCATED, "this workbook has a password; save a copy without one");
  unsigned count = 0;
  check(freexl_get_worksheets_count(opened, &count));
  std::vector<std::string> names;
  for (unsigned sheet = 0; sheet < count; ++sheet) {
    const char* name = nullptr;
    check(freexl_get_worksheet_name(opened, static_cast<uint16_t>(sheet), &name));
    names.emplace_back(name == nullptr ? "" : name);
  }
  return read_sheet(
      opened, choose_part(names, part, "sheet", [&](size_t sheet) { return read_sheet(opened, sheet)->size() > 0; }));
}

}  // namespace graphveil::io
