#include "graphveil/store/results.hpp"

#include <hdf5.h>

#include <algorithm>
#include <cstring>
#include <highfive/highfive.hpp>

#include "graphveil/core/error.hpp"
#include "graphveil/store/file.hpp"
#include "store/hdf5.hpp"

namespace graphveil::store {
namespace {

using HighFive::CompoundType;

template <class Number>
HighFive::DataType type_of(const std::vector<Number>& /*items*/) {
  return HighFive::create_datatype<Number>();
}

HighFive::DataType type_of(const std::vector<std::string>& items) {
  size_t longest = 1;
  for (const std::string& item : items) longest = std::max(longest, item.size());
  return HighFive::FixedLengthStringType(longest, HighFive::StringPadding::NullPadded, HighFive::CharacterSet::Utf8);
}

void pack(char* field, const auto& number) { std::memcpy(field, &number, sizeof number); }
void pack(char* field, const std::string& text) { std::ranges::copy(text, field); }

void unpack(std::string_view field, auto& number) { field.copy(reinterpret_cast<char*>(&number), sizeof number); }
void unpack(std::string_view field, std::string& text) { text = field.substr(0, field.find('\0')); }

void write_table(HighFive::File& file, const Table& table) {
  std::vector<CompoundType::member_def> members;
  size_t width = 0;
  for (const Column& column : table.columns) {
    members.emplace_back(column.name, std::visit([](const auto& items) { return type_of(items); }, column.values),
                         width);
    width += members.back().base_type.getSize();
  }
  std::string rows(width * table.rows(), '\0');
  for (size_t i = 0; i < members.size(); ++i) {
    std::visit(
        [&](const auto& items) {
          for (size_t row = 0; row < items.size(); ++row) pack(&rows[row * width + members[i].offset], items[row]);
        },
        table.columns[i].values);
  }
  const CompoundType type(members, width);
  file.createDataSet(table.name, HighFive::DataSpace(table.rows()), type).write_raw(rows.data(), type);
}

Value example_of(const HighFive::DataType& type) {
  if (type == HighFive::create_datatype<int64_t>()) return 0;
  if (type == HighFive::create_datatype<double>()) return 0.0;
  require(type.isFixedLenStr(), "a column has a type that graphveil does not write");
  return "";
}

Table read_table(const HighFive::File& file, const std::string& name) {
  const HighFive::DataSet set = file.getDataSet(name);
  const CompoundType type(set.getDataType());
  const size_t width = type.getSize();
  std::string rows(width * set.getElementCount(), '\0');
  set.read_raw(rows.data(), type);
  Table table{name, {}};
  for (const auto& member : type.getMembers()) {
    const size_t size = member.base_type.getSize();
    std::visit(
        [&](auto& items) {
          for (size_t start = member.offset; start < rows.size(); start += width) {
            unpack(std::string_view(rows).substr(start, size), items.emplace_back());
          }
        },
        table.columns.emplace_back(member.name, example_of(member.base_type)).values);
  }
  return table;
}

HighFive::File open(const fs::path& path) {
  HighFive::File file = open_unlocked(path);
  const auto version = file.getAttribute("format_version").read<int64_t>();
  require(version <= results_version, "{} has format version {}, and needs a newer graphveil", path.string(), version);
  return file;
}

}  // namespace

void write_results(const fs::path& path, std::span<const Table> tables, const Record& attributes) {
  replace_file(path, file_image([&](HighFive::File& file) {
                 file.createAttribute("format_version", results_version);
                 for (const auto& [name, value] : attributes) {
                   std::visit([&](const auto& held) { file.createAttribute(name, held); }, value);
                 }
                 for (const Table& table : tables) write_table(file, table);
               }));
}

std::vector<Table> read_results(const fs::path& path) try {
  const HighFive::SilenceHDF5 quiet;
  const HighFive::File file = open(path);
  std::vector<Table> tables;
  for (const std::string& name : file.listObjectNames()) tables.push_back(read_table(file, name));
  return tables;
} catch (const HighFive::Exception& error) {
  refuse("{} is not a graphveil results file: {}", path.string(), error.what());
}

int64_t count_rows(const fs::path& path) try {
  const HighFive::SilenceHDF5 quiet;
  const HighFive::File file = open(path);
  size_t rows = 0;
  for (const std::string& name : file.listObjectNames()) rows += file.getDataSet(name).getElementCount();
  return static_cast<int64_t>(rows);
} catch (const HighFive::Exception&) {
  return 0;
}

std::string hdf5_version() { return formatted("{}.{}.{}", H5_VERS_MAJOR, H5_VERS_MINOR, H5_VERS_RELEASE); }

}  // namespace graphveil::store
