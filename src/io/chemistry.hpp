#pragma once

#include <optional>
#include <string>

#include "graphveil/io/molecules.hpp"

/// All that graphveil asks of RDKit.
namespace graphveil::io {

/// Nothing if RDKit cannot read it.
std::optional<Graph> graph_of_smiles(const std::string& smiles, Atoms atoms);

/// Canonical SMILES after edits to the graph of `smiles`: a new bond is single, and hydrogens make up the valence.
/// Nothing if that is no valid molecule, splits or joins fragments, or touches a charged, radical or isotopic atom.
std::optional<std::string> edited_smiles(const std::string& smiles, const Edits& edits);

/// Whether `edited_smiles` has a result.
bool stays_valid(const std::string& smiles, const Edits& edits);

}  // namespace graphveil::io
