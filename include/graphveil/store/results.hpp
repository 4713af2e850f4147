#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "graphveil/store/table.hpp"

/// results.h5: a flat compound data set for each table, and attributes on the root. One thread at a time.
namespace graphveil::store {

constexpr int64_t results_version = 1;

/// Replaces the file in one step. Adds the attribute `format_version`.
void write_results(const std::filesystem::path& path, std::span<const Table> tables, const Record& attributes);

std::vector<Table> read_results(const std::filesystem::path& path);

/// In all tables; none in a file that cannot be read.
int64_t count_rows(const std::filesystem::path& path);

std::string hdf5_version();

}  // namespace graphveil::store
