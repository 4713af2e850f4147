#include <arrow/array.h>
#include <arrow/chunked_array.h>
#include <arrow/io/file.h>
#include <arrow/memory_pool.h>
#include <arrow/scalar.h>
#include <parquet/arrow/reader.h>
#include <parquet/exception.h>

#include "graphveil/core/error.hpp"
#include "graphveil/core/stop.hpp"
#include "io/records.hpp"

namespace graphveil::io {
namespace {

void check(const arrow::Status& status) { require(status.ok(), "cannot be read as Parquet: {}", status.message()); }

template <class Item>
Item checked(arrow::Result<Item> result) {
  check(result.status());
  return *std::move(result);
}

/// False if the array has another type.
template <class Typed>
bool copy_numbers(const arrow::Array& array, size_t first, size_t column, Grid& grid) {
  if (array.type_id() != Typed::TypeClass::type_id) return false;
  for (int64_t i = 0; i < array.length(); ++i) {
    if (array.IsNull(i)) continue;
    const auto number = static_cast<const Typed&>(array).Value(i);
    if constexpr (std::is_integral_v<decltype(number)>) {
      grid.set_whole(first + i, column, number);
    } else {
      grid.set(first + i, column, number);
    }
  }
  return true;
}

template <class... Typed>
void copy(const arrow::Array& array, size_t first, size_t column, Grid& grid) {
  if ((copy_numbers<Typed>(array, first, column, grid) || ...)) return;
  for (int64_t i = 0; i < array.length(); ++i) {
    if (array.IsNull(i)) continue;
    std::shared_ptr<arrow::Scalar> scalar = checked(array.GetScalar(i));
    if (array.type_id() == arrow::Type::DICTIONARY)
      scalar = checked(static_cast<const arrow::DictionaryScalar&>(*scalar).GetEncodedValue());
    grid.set(first + i, column, scalar->ToString());
  }
}

}  // namespace

std::unique_ptr<Records> read_parquet(const std::filesystem::path& path) try {
  using namespace arrow;
  const auto reader =
      checked(parquet::arrow::OpenFile(checked(arrow::io::ReadableFile::Open(path)), system_memory_pool()));
  std::shared_ptr<Schema> schema;
  check(reader->GetSchema(&schema));
  const int64_t rows = reader->parquet_reader()->metadata()->num_rows();
  auto grid = std::make_unique<Grid>(rows, schema->num_fields());
  for (int column = 0; column < schema->num_fields(); ++column) {
    stop::check();
    grid->names.push_back(schema->field(column)->name());
    std::shared_ptr<ChunkedArray> chunks;
    check(reader->ReadColumn(column, &chunks));
    require(chunks->length() == rows, "cannot be read as Parquet: its columns differ in length");
    size_t first = 0;
    for (const auto& chunk : chunks->chunks()) {
      copy<DoubleArray, FloatArray, Int64Array, Int32Array, Int16Array, Int8Array, UInt32Array, UInt16Array,
           UInt8Array>(*chunk, first, column, *grid);
      first += chunk->length();
    }
  }
  return grid;
} catch (const parquet::ParquetException& error) {
  refuse("cannot be read as Parquet: {}", error.what());
}

}  // namespace graphveil::io
