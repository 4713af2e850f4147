#pragma once

#include <filesystem>
#include <memory>

#include "graphveil/core/parameter.hpp"
#include "graphveil/graph/edits.hpp"
#include "graphveil/io/sheet.hpp"

namespace graphveil::io {

/// `label` and `sheet`, for graphs that come as a table.
Parameters molecule_parameters();

/// A label with two values, for each molecule: 0, 1, or -1 where it is missing.
struct BinaryLabel {
  std::string name;
  std::vector<int> values;
};

/// What a node is labelled with.
enum class Atoms : uint8_t {
  element,   ///< Its atomic number. Only these graphs can be edited as molecules.
  detailed,  ///< That, and its degree, hydrogens, charge, hybridisation and aromaticity.
};

/// A table with a SMILES column. A node is a heavy atom, and an edge is any bond.
class Molecules {
 public:
  /// Whether the table has such a column.
  static bool are_in(const std::filesystem::path& path, const std::string& part);

  /// Rows that RDKit cannot read are left out, with a remark.
  Molecules(const std::filesystem::path& path, const Record& settings, Atoms atoms = Atoms::element);
  ~Molecules();
  Molecules(const Molecules&) = delete;
  Molecules& operator=(const Molecules&) = delete;

  /// All of class 0, until `classify`.
  GraphSet set;
  std::vector<std::string> remarks;

  /// Columns of 0 and 1; or, if a column holds lists such as ['sweet', 'green'], a label for each word in them.
  std::vector<BinaryLabel> binary_labels();

  /// Takes the classes from a column or a word of the lists, and leaves out molecules that have none, with a remark.
  /// Without a name it takes the column `label`. If there is none, it refuses, or if `optional` leaves no classes.
  /// Returns the label's name.
  std::string classify(const std::string& name, bool optional = false);

  /// Whether a molecule of `set` is still one that RDKit accepts after these edits, and in as many fragments.
  [[nodiscard]] bool allows(size_t graph, const Edits& edits) const;

  /// The rows of the table, header first, with each molecule of `set` edited. All that RDKit can read are in its
  /// canonical form, so that the spelling does not tell which were edited.
  std::vector<std::vector<std::string>> rows_after(const std::vector<Edits>& edits);

  /// Those that hold neither the SMILES nor a label of 0 and 1.
  std::vector<std::string> other_columns();

 private:
  Sheet sheet_;
  size_t smiles_;
  std::vector<size_t> rows_;          ///< Of each graph.
  std::vector<std::string> spelled_;  ///< Each row's SMILES.
};

}  // namespace graphveil::io
