#include "io/chemistry.hpp"

#include <GraphMol/GraphMol.h>
#include <GraphMol/MolOps.h>
#include <GraphMol/PeriodicTable.h>
#include <GraphMol/SmilesParse/SmilesParse.h>
#include <GraphMol/SmilesParse/SmilesWrite.h>

#include <memory>
#include <set>

namespace graphveil::io {
namespace {

using Molecule = std::unique_ptr<RDKit::RWMol>;

constexpr size_t longest_smiles = 10000;

Molecule parse(const std::string& smiles) try {
  // Text after a space would be taken for a name, and dropped.
  if (smiles.size() > longest_smiles || smiles.find_first_of(" \t") != std::string::npos) return nullptr;
  Molecule molecule = RDKit::v2::SmilesParse::MolFromSmiles(smiles);
  return molecule && molecule->getNumAtoms() > 0 ? std::move(molecule) : nullptr;
} catch (const std::exception&) {
  return nullptr;
}

size_t fragments(const RDKit::ROMol& molecule) {
  std::vector<int> of_atom;
  return RDKit::MolOps::getMolFrags(molecule, of_atom);
}

/// Those whose valence RDKit checks, and fills with hydrogens.
bool is_organic(int element) {
  static const std::set<int> elements = {5, 6, 7, 8, 9, 14, 15, 16, 17, 34, 35, 53};
  return elements.contains(element);
}

int usual_valence(int element) { return RDKit::PeriodicTable::getTable()->getDefaultValence(element); }

/// False if the atom is not one to edit.
bool loosen(RDKit::RWMol& molecule, int index) {
  RDKit::Atom& atom = *molecule.getAtomWithIdx(index);
  atom.setNoImplicit(false);
  atom.setNumExplicitHs(0);
  atom.setChiralTag(RDKit::Atom::CHI_UNSPECIFIED);
  return atom.getFormalCharge() == 0 && atom.getIsotope() == 0 && atom.getNumRadicalElectrons() == 0 &&
         is_organic(atom.getAtomicNum());
}

bool apply(const Edits& edits, RDKit::RWMol& molecule) {
  const size_t before = fragments(molecule);
  for (const auto [low, high] : edits.flips) {
    if (!loosen(molecule, low) || !loosen(molecule, high)) return false;
    if (molecule.getBondBetweenAtoms(low, high) != nullptr) {
      molecule.removeBond(low, high);
    } else {
      molecule.addBond(low, high, RDKit::Bond::SINGLE);
    }
  }
  for (const auto [atom, element] : edits.relabels) {
    if (!loosen(molecule, atom) || !is_organic(element)) return false;
    // The check at the end would find this too, but far more slowly.
    if (std::cmp_greater(molecule.getAtomWithIdx(atom)->getDegree(), usual_valence(element))) return false;
    molecule.getAtomWithIdx(atom)->setAtomicNum(element);
  }
  if (fragments(molecule) != before) return false;
  RDKit::MolOps::sanitizeMol(molecule);
  // RDKit accepts iodine with three bonds, or sulphur with four and hydrogens, but a chemist would stare.
  for (const RDKit::Atom* atom : molecule.atoms()) {
    const auto index = static_cast<int>(atom->getIdx());
    const bool touched =
        std::ranges::count(edits.relabels, index, &Relabel::cell) > 0 ||
        std::ranges::any_of(edits.flips, [&](Pair pair) { return pair.low == index || pair.high == index; });
    if (touched && std::cmp_greater(atom->getTotalValence(), usual_valence(atom->getAtomicNum()))) return false;
  }
  return true;
}

/// Null if the edits leave no valid molecule.
Molecule edited_molecule(const std::string& smiles, const Edits& edits) try {
  if (edits == Edits{}) return parse(smiles);
  // A cloak tries many edits on one molecule.
  thread_local std::pair<std::string, Molecule> last;
  if (last.first != smiles) {
    Molecule fresh = parse(smiles);
    if (fresh) RDKit::MolOps::Kekulize(*fresh);
    last = {smiles, std::move(fresh)};
  }
  if (!last.second) return nullptr;
  RDKit::RWMol molecule(*last.second);
  if (!apply(edits, molecule)) return nullptr;
  // Read back, as the owner's users will; that also drops stereo marks which no longer mean anything.
  Molecule again = parse(RDKit::MolToSmiles(molecule));
  if (!again || again->getNumAtoms() != molecule.getNumAtoms() || again->getNumBonds() != molecule.getNumBonds())
    return nullptr;
  return again;
} catch (const std::exception&) {
  return nullptr;
}

}  // namespace

std::optional<Graph> graph_of_smiles(const std::string& smiles, Atoms atoms) {
  const Molecule molecule = parse(smiles);
  if (!molecule) return std::nullopt;
  Graph graph;
  std::vector<Pair> edges;
  for (const RDKit::Atom* atom : molecule->atoms()) {
    graph.tags.push_back(atom->getAtomicNum());
    if (atoms == Atoms::element) continue;
    graph.tags.insert(graph.tags.end(),
                      {static_cast<int>(atom->getDegree()), static_cast<int>(atom->getTotalNumHs()),
                       atom->getFormalCharge(), atom->getHybridization(), atom->getIsAromatic() ? 1 : 0});
  }
  for (const RDKit::Bond* bond : molecule->bonds())
    edges.push_back(Pair::of(static_cast<int>(bond->getBeginAtomIdx()), static_cast<int>(bond->getEndAtomIdx())));
  graph.connect(static_cast<int>(molecule->getNumAtoms()), std::move(edges));
  return graph;
}

bool stays_valid(const std::string& smiles, const Edits& edits) { return edited_molecule(smiles, edits) != nullptr; }

std::optional<std::string> edited_smiles(const std::string& smiles, const Edits& edits) try {
  const Molecule molecule = edited_molecule(smiles, edits);
  if (!molecule) return std::nullopt;
  return RDKit::MolToSmiles(*molecule);
} catch (const std::exception&) {
  return std::nullopt;
}

}  // namespace graphveil::io
