#include <algorithm>

#include "graphveil/core/error.hpp"
#include "graphveil/experiments/fetch.hpp"

namespace graphveil::experiments {
namespace {

constexpr const char* unstated = "none stated by the publisher";
constexpr const char* unconfirmed = "see its page at archive.ics.uci.edu";
constexpr const char* cc_by = "CC BY 4.0";

Published tu(const std::string& name, const std::string& credit, int64_t graphs, int64_t nodes, int classes) {
  return {name,
          "https://www.chrsmrrs.com/graphkerneldatasets/" + name + ".zip",
          credit + "; TUDataset (Morris et al. 2020)",
          unstated,
          graphs,
          nodes,
          classes};
}

Published uci(Published set) {
  set.address.insert(0, "https://archive.ics.uci.edu/ml/machine-learning-databases/");
  set.credit += "; UCI Machine Learning Repository";
  return set;
}

}  // namespace

std::filesystem::path Published::place() const {
  if (size == 0) return "molecules/" + name + (address.ends_with(".gz") ? ".csv.gz" : ".csv");
  return address.ends_with("/" + name + ".zip") ? "tu/" + name + ".zip" : "tables/" + name + ".csv";
}

const std::vector<Published>& published_sets() {
  static const std::string social = "Yanardag and Vishwanathan 2015";
  static const std::vector<Published> sets = {
      tu("MUTAG", "Debnath et al. 1991", 188, 3371, 2),
      tu("ENZYMES", "Borgwardt et al. 2005", 600, 19580, 6),
      tu("PROTEINS", "Borgwardt et al. 2005", 1113, 43471, 2),
      tu("IMDB-BINARY", social, 1000, 19773, 2),
      tu("IMDB-MULTI", social, 1500, 19502, 3),
      tu("COLLAB", social, 5000, 372474, 3),
      tu("NCI1", "Wale and Karypis 2006", 4110, 122747, 2),
      tu("PTC_MR", "Predictive Toxicology Challenge", 344, 4915, 2),
      tu("DD", "Dobson and Doig 2003", 1178, 334925, 2),
      tu("Letter-high", "Riesen and Bunke 2008", 2250, 10507, 15),
      {"tox21", "https://deepchemdata.s3-us-west-1.amazonaws.com/datasets/tox21.csv.gz",
       "Tox21 Data Challenge 2014; MoleculeNet (Wu et al. 2018)", unstated, 7831, 0, 0},
      {"leffingwell", "https://zenodo.org/records/4085098/files/leffingwell_data.csv",
       "Leffingwell Odor Dataset (Sanchez-Lengeling et al.), doi:10.5281/zenodo.4085098",
       "CC BY-NC: non-commercial use only", 3523, 0, 0},
      uci({"iris", "iris/iris.data", "R. A. Fisher", unconfirmed, 150, 4, 3, "5"}),
      uci({"glass", "glass/glass.data", "B. German and V. Spiehler", unconfirmed, 214, 9, 6, "11"}),
      uci({"wine", "wine/wine.data", "Aeberhard and Forina", cc_by, 178, 13, 3, "1"}),
      uci({"control_chart", "synthetic_control-mld/synthetic_control.data", "Alcock and Manolopoulos", unconfirmed, 600,
           60, 6}),
      uci({"parkinsons", "parkinsons/parkinsons.data", "M. Little", cc_by, 195, 22, 2, "status"}),
      uci({"vertebral", "00212/vertebral_column_data.zip", "Barreto and Rocha Neto", unconfirmed, 310, 6, 3, "7",
           "column_3C.dat"}),
      uci({"breast_tissue", "00192/BreastTissue.xls", "Jossinet, Silva and Marques de Sá", unconfirmed, 106, 9, 6,
           "Class", "", "Data"}),
      uci({"seeds", "00236/seeds_dataset.txt", "Charytanowicz et al.", cc_by, 210, 7, 3, "8"}),
      uci({"letter", "letter-recognition/letter-recognition.data", "D. J. Slate", unconfirmed, 20000, 16, 26, "1"}),
      uci({"pancan", "00401/TCGA-PANCAN-HiSeq-801x20531.tar.gz", "S. Fiorini; TCGA (Weinstein et al. 2013)", cc_by, 801,
           20531, 5, "Class", "data.csv"})};
  return sets;
}

const Published& published_set(const std::string& name) {
  std::vector<std::string> names;
  for (const Published& set : published_sets()) {
    if (lower(set.name) == lower(name)) return set;
    names.push_back(set.name);
  }
  throw InputError(unknown_word("data set", name, names));
}

}  // namespace graphveil::experiments
