#pragma once

#include "graphveil/ppda/attacks.hpp"

/// What a site should know before it sends anything.
namespace graphveil::ppda {

struct Finding {
  std::string name;  ///< Fit for a JSON key.
  std::string who;   ///< Who can run the attack.
  Recovery recovery;
};

struct Audit {
  Recovery exposure;
  std::vector<Finding> findings;
  std::optional<double> exact_rows;  ///< See Rounding.
};

/// As `sight.exposure()`, for a site that may also tell the distances between its own rows.
Recovery exposure_of(const Sight& sight, bool own_distances);

/// What a server gets from `count` known rows, or from all but one of a smaller table. It may do without them.
Recovery with_known_rows(const Sight& sight, bool own_distances, const Recovery& without, numeric::Index count,
                         int64_t seed);

Audit audit(const Sight& sight, bool own_distances, int64_t seed);

}  // namespace graphveil::ppda
