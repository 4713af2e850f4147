// A table in an HDF5 file: a matrix with vectors beside it, a compound data set, or a group of vectors.
#include <algorithm>
#include <highfive/highfive.hpp>

#include "graphveil/core/error.hpp"
#include "io/records.hpp"

namespace graphveil::io {
namespace {

using namespace HighFive;

struct Found {
  std::string path, group, name;
  DataSet set;
  std::vector<size_t> shape;

  [[nodiscard]] bool is_compound() const { return set.getDataType().getClass() == DataTypeClass::Compound; }
  [[nodiscard]] bool is_vector() const { return shape.size() == 1 && !is_compound(); }
};

void find_sets(const Group& group, const std::string& path, std::vector<Found>& found) {
  constexpr size_t longest_path = 200;  // hard links can form a ring
  require(!group.hasAttribute("pandas_type"), "pandas' own HDF5 layout is not read; save the table with to_parquet");
  for (const std::string& name : group.listObjectNames()) {
    if (group.getLinkType(name) != LinkType::Hard || path.size() > longest_path) continue;
    const std::string below = path.empty() ? name : formatted("{}/{}", path, name);
    if (group.getObjectType(name) == ObjectType::Group) find_sets(group.getGroup(name), below, found);
    if (group.getObjectType(name) != ObjectType::Dataset) continue;
    const DataSet set = group.getDataSet(name);
    found.push_back({below, path, name, set, set.getDimensions()});
  }
}

/// All values of a vector, or of one `member` of a compound, converted by the library.
template <class Item>
std::vector<Item> values_of(const Found& found, const std::string& member, const DataType& type) {
  std::vector<Item> values(found.shape[0] * type.getSize() / sizeof(Item));
  if (member.empty()) {
    found.set.read_raw(values.data(), type);
  } else {
    found.set.read_raw(values.data(), CompoundType({{member, type, 0}}, type.getSize()));
  }
  return values;
}

void add_column(const Found& found, const std::string& member, const DataType& type, Grid& grid) {
  const size_t column = grid.names.size();
  grid.names.push_back(member.empty() ? found.name : member);
  size_t row = 0;
  if (type.isVariableStr()) {
    for (char* text : values_of<char*>(found, member, type)) {
      grid.set(row++, column, text == nullptr ? "" : text);
      H5free_memory(text);
    }
  } else if (type.isFixedLenStr()) {
    const std::vector<char> letters = values_of<char>(found, member, type);
    for (; row < found.shape[0]; ++row) {
      const std::string_view text(&letters[row * type.getSize()], type.getSize());
      grid.set(row, column, text.substr(0, text.find('\0')));
    }
  } else if (type.getClass() == DataTypeClass::Float) {
    for (const double number : values_of<double>(found, member, create_datatype<double>()))
      grid.set(row++, column, number);
  } else {
    for (const int64_t number : values_of<int64_t>(found, member, create_datatype<int64_t>()))
      grid.set_whole(row++, column, number);
  }
}

void add_matrix(const Found& matrix, Grid& grid) {
  const size_t columns = matrix.shape[1];
  const size_t step = (size_t{1} << 22) / columns + 1;
  std::vector<double> block(step * columns);
  for (size_t first = 0; first < matrix.shape[0]; first += step) {
    const size_t rows = std::min(step, matrix.shape[0] - first);
    matrix.set.select({first, 0}, {rows, columns}).read_raw(block.data());
    for (size_t at = 0; at < rows * columns; ++at) grid.set(first + at / columns, at % columns, block[at]);
  }
  grid.names.resize(columns);
}

}  // namespace

std::unique_ptr<Records> read_hdf5(const std::filesystem::path& path, const std::string& part) try {
  const SilenceHDF5 quiet;
  const File file(path.string(), File::ReadOnly);
  std::vector<Found> all;
  find_sets(file.getGroup("/"), "", all);
  std::vector<const Found*> tables;
  std::vector<std::string> names;
  for (const Found& found : all) {
    if (found.shape.size() != (found.is_compound() ? 1 : 2)) continue;
    tables.push_back(&found);
    names.push_back(found.path);
  }
  const bool only_vectors = tables.empty();
  for (const Found& found : all) {
    if (!only_vectors || !found.is_vector() || std::ranges::count(names, found.group) > 0) continue;
    tables.push_back(&found);
    names.push_back(found.group);
  }
  const Found& table =
      *tables[choose_part(names, part.substr(part.starts_with('/') ? 1 : 0), "data set", [](size_t) { return true; })];

  std::vector<const Found*> vectors;
  for (const Found& found : all) {
    if (!found.is_vector() || found.group != table.group) continue;
    require(!only_vectors || found.shape[0] == table.shape[0], "the columns {} and {} differ in length",
            excerpt(table.name), excerpt(found.name));
    if (found.shape[0] == table.shape[0]) vectors.push_back(&found);
  }
  const auto members = table.is_compound() ? CompoundType(table.set.getDataType()).getMembers()
                                           : std::vector<CompoundType::member_def>();
  const size_t matrix_columns = table.shape.size() == 2 ? table.shape[1] : 0;
  auto grid = std::make_unique<Grid>(table.shape[0], matrix_columns + members.size() + vectors.size());
  if (matrix_columns > 0) add_matrix(table, *grid);
  for (const auto& member : members) add_column(table, member.name, member.base_type, *grid);
  for (const Found* vector : vectors) add_column(*vector, "", vector->set.getDataType(), *grid);
  grid->aside = only_vectors ? 0 : vectors.size();
  return grid;
} catch (const Exception& error) {
  refuse("cannot be read as an HDF5 table: {}", error.what());
}

}  // namespace graphveil::io
