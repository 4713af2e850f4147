// Excel's XML workbooks (ECMA-376). FreeXL 2.0 is no use here: it reads inline strings as blanks, and formulas that
// were never computed as 0.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <map>
#include <pugixml.hpp>
#include <regex>

#include "graphveil/core/error.hpp"
#include "graphveil/io/archive.hpp"
#include "io/records.hpp"

namespace graphveil::io {
namespace {

using Node = pugi::xml_node;

constexpr size_t most_xml_bytes = size_t{1} << 29;

/// Some writers put a namespace's prefix before every name.
std::string_view local(std::string_view name) { return name.substr(name.find(':') + 1); }

Node child(const Node& parent, std::string_view name) {
  return parent.find_child([&](const Node& node) { return local(node.name()) == name; });
}

/// Of a string, which may come in runs of different fonts.
std::string text_of(const Node& string) {
  std::string text;
  for (const Node& part : string.children()) {
    if (local(part.name()) == "t") text += part.child_value();
    if (local(part.name()) == "r") text += child(part, "t").child_value();
  }
  return text;
}

bool shows_date(int format, const std::string& code) {
  if (code.empty()) return (format >= 14 && format <= 22) || (format >= 45 && format <= 47);
  static const std::regex literals(R"("[^"]*"|\[[^\]]*\]|[\\_*].)");
  return lower(std::regex_replace(code.substr(0, 255), literals, "")).find_first_of("ymdhs") != std::string::npos;
}

class Workbook {
 public:
  explicit Workbook(const std::filesystem::path& path) : entries_(files_in(path)) {
    const pugi::xml_document book = load("xl/workbook.xml");
    require(!book.document_element().empty(), "this is not an Excel workbook; save it as .xlsx or CSV");
    from_1904_ = child(book.document_element(), "workbookPr").attribute("date1904").as_bool();
    const pugi::xml_document links = load("xl/_rels/workbook.xml.rels");
    for (const Node& sheet : child(book.document_element(), "sheets").children()) {
      const auto id = sheet.find_attribute([](const auto& attribute) { return local(attribute.name()) == "id"; });
      const std::string target =
          links.document_element().find_child_by_attribute("Id", id.value()).attribute("Target").value();
      names.emplace_back(sheet.attribute("name").value());
      files_.push_back(target.starts_with('/') ? target.substr(1) : "xl/" + target);
    }
    const pugi::xml_document strings = load("xl/sharedStrings.xml");
    for (const Node& string : strings.document_element().children()) strings_.push_back(text_of(string));

    const pugi::xml_document styles = load("xl/styles.xml");
    for (const Node& style : child(styles.document_element(), "cellXfs").children()) {
      const auto id = style.attribute("numFmtId");
      const Node format = child(styles.document_element(), "numFmts").find_child_by_attribute("numFmtId", id.value());
      dated_.push_back(shows_date(id.as_int(), format.attribute("formatCode").value()));
    }
  }

  [[nodiscard]] std::unique_ptr<Grid> read(size_t sheet) const {
    const pugi::xml_document document = load(files_[sheet]);
    size_t rows = 1;
    size_t columns = 1;
    for_each_cell(document, [&](size_t row, size_t column, const Node& /*cell*/) {
      rows = std::max(rows, row + 1);
      columns = std::max(columns, column + 1);
    });
    auto grid = std::make_unique<Grid>(rows, columns);
    for_each_cell(document, [&](size_t row, size_t column, const Node& cell) { put(cell, row, column, *grid); });
    grid->drop_blank_rows();
    return grid;
  }

  std::vector<std::string> names;

 private:
  /// Empty if the workbook has no such entry.
  [[nodiscard]] pugi::xml_document load(const std::string& name) const {
    pugi::xml_document document;
    const auto entry =
        std::ranges::find_if(entries_, [&](const BlockFile& file) { return file.name.ends_with("/" + name); });
    if (entry == entries_.end()) return document;
    std::string text;
    entry->read([&](std::string_view block) {
      require(text.append(block).size() <= most_xml_bytes,
              "a sheet may hold at most 512 MiB of XML; save a larger one as CSV");
    });
    const auto result =
        document.load_buffer(text.data(), text.size(), pugi::parse_default | pugi::parse_ws_pcdata_single);
    require(static_cast<bool>(result), "the workbook is damaged: {} in {}", result.description(), name);
    return document;
  }

  /// Those that hold something.
  static void for_each_cell(const pugi::xml_document& sheet,
                            const std::function<void(size_t, size_t, const Node&)>& visit) {
    unsigned row = 0;
    for (const Node& line : child(sheet.document_element(), "sheetData").children()) {
      row = std::max(line.attribute("r").as_uint(row + 1), 1U);
      size_t column = 0;
      for (const Node& cell : line.children()) {
        size_t named = 0;
        for (const char letter : std::string_view(cell.attribute("r").value()).substr(0, 3)) {
          if (letter >= 'A' && letter <= 'Z') named = 26 * named + (letter - 'A' + 1);
        }
        column = named > 0 ? named : column + 1;
        if (!cell.first_child().empty()) visit(row - 1, column - 1, cell);
      }
    }
  }

  void put(const Node& cell, size_t row, size_t column, Grid& grid) const {
    const std::string_view type = cell.attribute("t").value();
    const Node value = child(cell, "v");
    const std::optional<double> number = to_number(value.child_value());
    const size_t style = cell.attribute("s").as_uint();
    if (type == "s") {
      require(value.text().as_uint() < strings_.size(), "the workbook is damaged: a cell's text is missing");
      grid.set(row, column, strings_[value.text().as_uint()]);
    } else if (type == "inlineStr") {
      grid.set(row, column, text_of(child(cell, "is")));
    } else if (type == "b") {
      grid.set(row, column, number == 0 ? "FALSE" : "TRUE");
    } else if (value.text().empty() && type != "str" && !child(cell, "f").empty()) {
      grid.set(row, column, "a formula that was never computed");
    } else if (!number || type == "str") {
      grid.set(row, column, value.child_value());
    } else if (style < dated_.size() && dated_[style]) {
      grid.set(row, column, date_of(*number));
    } else {
      grid.set(row, column, *number);
    }
  }

  [[nodiscard]] std::string date_of(double days) const {
    using namespace std::chrono;
    const sys_days epoch = from_1904_ ? 1904y / 1 / 1 : 1899y / 12 / 30;
    const auto time = epoch + seconds(std::llround(std::clamp(days, 0.0, 3e6) * 86400));
    return days == std::floor(days) ? formatted("{:%F}", time) : formatted("{:%F %T}", time);
  }

  std::vector<BlockFile> entries_;
  std::vector<std::string> files_, strings_;
  std::vector<bool> dated_;  ///< By style.
  bool from_1904_ = false;
};

}  // namespace

std::unique_ptr<Records> read_xlsx(const std::filesystem::path& path, const std::string& part) {
  const Workbook book(path);
  std::unique_ptr<Grid> filled;
  const size_t sheet = choose_part(book.names, part, "sheet", [&](size_t index) {
    auto grid = book.read(index);
    if (grid->size() == 0) return false;
    filled = std::move(grid);
    return true;
  });
  return filled ? std::move(filled) : book.read(sheet);
}

}  // namespace graphveil::io
