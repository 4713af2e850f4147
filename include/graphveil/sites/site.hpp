#pragma once

#include "graphveil/io/table.hpp"
#include "graphveil/ppda/audit.hpp"
#include "graphveil/sites/key.hpp"

/// A site's steps before it sends anything.
namespace graphveil::sites {

/// Of both `share` and `audit`: the table's columns, and differential privacy.
Parameters site_parameters();

struct Request {
  fs::path table;
  Record settings;             ///< Of `site_parameters`.
  bool own_distances = false;  ///< Whether to tell the distances between the site's own rows too.
};

/// Writes the share, and its receipt beside it. Refuses if the exposure is above `most_exposure`, or the distances
/// would be inaccurate. Tells the user what it flags, and returns its figures.
Record share(const Request& request, const Key& key, double most_exposure, const fs::path& output);

struct Report {
  ppda::Audit audit;
  std::vector<std::string> features;
};

/// Of what `share` would send.
Report audit(const Request& request, const Key& key);

/// Of a simulated exchange, under `settings` of `ppda::protocol_parameters` and a seed.
Report audit(const FeatureTable& table, const Record& settings, bool own_distances);

/// The text of a schema that fits the table, for the sites to edit. It is written to `output`, if that is given.
std::string draft(const fs::path& table, const io::ColumnChoice& choice, const fs::path& output);

}  // namespace graphveil::sites
