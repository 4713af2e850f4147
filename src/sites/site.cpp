#include "graphveil/sites/site.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "graphveil/core/bytes.hpp"
#include "graphveil/core/error.hpp"
#include "graphveil/ppda/privacy.hpp"
#include "graphveil/sites/receipt.hpp"
#include "graphveil/sites/share.hpp"
#include "graphveil/store/file.hpp"

namespace graphveil::sites {
namespace {

using namespace numeric;

constexpr double radius_in_scales = 100;
constexpr double most_rounding = 1e-6;
constexpr Index known_rows = 20;

std::vector<std::string> names_of_features(const FeatureTable& table) {
  std::vector<std::string> names = table.names;
  names.resize(table.columns);
  for (size_t i = 0; i < names.size(); ++i) {
    if (names[i].empty()) names[i] = formatted("feature {}", i + 1);
  }
  return names;
}

/// So that sites need not agree on the order of their columns.
void sort_features(FeatureTable& table) {
  const std::vector<std::string> names = names_of_features(table);
  std::vector<std::pair<std::string, Index>> order;
  order.reserve(names.size());
  for (const std::string& name : names) order.emplace_back(lower(name), order.size());
  std::ranges::sort(order);
  std::vector<Index> places;
  for (const auto& [name, place] : order) {
    require(places.empty() || lower(names[places.back()]) != name, "two columns are named {}", excerpt(name));
    table.names[places.size()] = names[place];
    places.push_back(place);
  }
  Eigen::Map<RowMajor> rows(table.values.data(), table.rows, table.columns);
  for (auto row : rows.rowwise()) row = RowVector(row(places));
}

/// A table, turned into messages by a key.
class Sender {
 public:
  Sender(const Request& request, const Key& key)
      : key_(key), settings_(settings_for(ppda::exchange_parameters() + Parameters{seed_parameter()})) {
    const auto choice = io::ColumnChoice::from(request.settings);
    {
      io::Sheet sheet(request.table, choice.sheet, choice.known_names(key.schema));
      table = io::features_of(sheet, choice, key.schema);
      receipt = make_receipt("s" + ppda::Secret::fresh().tag("share").substr(0, 15), sheet, choice, table);
    }
    for (const std::string& remark : table.remarks) note(remark);
    sort_features(table);
    settings_.set_all(key.settings);
    settings_.set_all(request.settings);
    settings_.set("sites", request.own_distances ? 1 : 0);
    ppda::shape_for(table.rows, table.columns, settings_);
    settings_.set("sites", 0);
  }

  ppda::Exchange send() {
    const ppda::Mechanism mechanism(settings_, table.radius);
    const double norm = mechanism.is_on() ? mechanism.radius : ppda::matrix_of(table).rowwise().norm().maxCoeff();
    require(ppda::Blinding::margin * norm <= radius(), "the values are too large for the key's scale of {:g}. {}",
            key_.settings.real("scale"), remedy(norm));
    return ppda::exchange(team, table, settings_, {key_.secret.derive(columns()), ppda::Secret::fresh(), radius()});
  }

  /// Compares what the server will solve for with the rows themselves. Noise would drown any rounding.
  [[nodiscard]] double check_rounding(const ppda::Sight& sight) const {
    const Matrix truth = centred(sight.rows) * sight.back;
    if (settings_.real("epsilon") > 0 || (sight.rows.rowwise() - sight.rows.row(0)).isZero(0)) return 0;
    const double error = (centred(sight.seen.leftCols(truth.cols())) - truth).norm() / truth.norm();
    require(error <= most_rounding,
            "the rows differ too little for the key's scale of {:g}: rounding would spoil their distances by a share "
            "of {:.1g}. {}",
            key_.settings.real("scale"), error, remedy(sight.rows.rowwise().norm().maxCoeff(), error));
    return error;
  }

  [[nodiscard]] Share share_of(const ppda::Exchange& sent, bool own_distances) const {
    const double epsilon = settings_.real("epsilon");
    Share share{receipt.share,
                key_.secret.tag("key"),
                key_.secret.tag(columns()),
                key_.secret.tag(scaling()),
                table.columns,
                radius(),
                epsilon,
                epsilon > 0 ? settings_.real("delta") : 0,
                sent.messages.first.distances,
                {}};
    const auto rows = ppda::matrix_of(table);
    for (Index i = 0; own_distances && i < table.rows; ++i) {
      for (Index j = 0; j < i; ++j) share.own_distances.push_back((rows.row(i) - rows.row(j)).norm());
    }
    return share;
  }

  parallel::Team team;
  FeatureTable table;
  Receipt receipt;

 private:
  [[nodiscard]] double radius() const { return radius_in_scales * key_.settings.real("scale"); }

  [[nodiscard]] std::string columns() const {
    Encoder encoder;
    encoder(std::string("columns"));
    for (const std::string& name : table.names) encoder(lower(name));
    return encoder.bytes;
  }

  [[nodiscard]] std::string scaling() const {
    Encoder encoder;
    encoder(std::string("scaling"), key_.settings.real("scale"), key_.settings.real("clip_radius"));
    for (const io::Schema::Column& column : key_.schema.columns)
      encoder(column.least, column.most, lower(join(column.categories, "\n")), lower(column.blank.value_or("")));
    return encoder.bytes;
  }

  /// `error` is the rounding at the key's scale.
  [[nodiscard]] std::string remedy(double norm, double error = 0) const {
    if (!key_.schema.columns.empty()) {
      return formatted(
          "Check the table's units against the schema's ranges; a key with this schema needs a scale of about {:.2g}",
          key_.schema.radius());
    }
    const double scale = std::pow(10.0, std::ceil(std::log10(norm)));
    const std::string schema = "give it a schema with each column's range (see `graphveil ppda schema`)";
    if (error * scale / key_.settings.real("scale") > most_rounding / 2)
      return "Make a new key for all sites, and " + schema;
    return formatted("Make a new key for all sites with `graphveil ppda keygen --scale {:g}`, or {}", scale, schema);
  }

  const Key& key_;
  Record settings_;
};

/// The fewest columns that make up most of what is exposed.
std::string columns_at_fault(const ppda::Sight& sight, const ppda::Recovery& exposure,
                             const std::vector<std::string>& names) {
  constexpr size_t most_named = 8;
  const Vector variances = centred(sight.rows).colwise().squaredNorm();
  const Vector parts = exposure.features.cwiseProduct(variances) / variances.sum();
  std::vector<Index> order(parts.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](Index column) { return parts(column); });
  std::vector<std::string> named;
  for (double sum = 0; sum < 0.9 * parts.sum() && named.size() < std::min(most_named, order.size());) {
    const Index column = order[named.size()];
    sum += parts(column);
    named.push_back(formatted("{} ({:.0f}% of all variance, {:.0f}% recovered)", excerpt(names[column]),
                              100 * variances(column) / variances.sum(), 100 * exposure.features(column)));
  }
  return join(named, ", ");
}

void check_exposure(const ppda::Sight& sight, const ppda::Recovery& exposure, const FeatureTable& table, double most) {
  if (exposure.share <= most) return;
  require(exposure.features.sum() > 0,
          "the table has one row, or only equal ones, so its mean gives it away; --max-exposure 1 accepts that");
  refuse(
      "the server could reconstruct {:.1f}% of the features' variance, which is above --max-exposure {}. No share was "
      "written.\n  At fault: {}\n  Remedies: {}; leave those columns out; add noise with --epsilon; or accept it with "
      "--max-exposure {}",
      100 * exposure.share, most, columns_at_fault(sight, exposure, table.names),
      table.radius > 0 ? "widen those columns' ranges in the key's schema"
                       : "scale the columns by a schema in the key (`graphveil ppda schema`)",
      std::ceil(100 * exposure.share) / 100);
}

void tell_exposed_features(const ppda::Recovery& exposure, const std::vector<std::string>& names) {
  std::vector<std::string> exposed;
  for (Index column = 0; column < exposure.features.size(); ++column) {
    if (exposure.features(column) > 0.5)
      exposed.push_back(formatted("{} ({:.0f}%)", excerpt(names[column]), 100 * exposure.features(column)));
  }
  if (!exposed.empty()) note("the server can reconstruct most of " + join(exposed, ", "));
}

}  // namespace

Parameters site_parameters() { return io::ColumnChoice::parameters() + ppda::privacy_parameters(); }

Record share(const Request& request, const Key& key, double most_exposure, const fs::path& output) {
  const fs::path receipt = receipt_path(output);
  require(receipt != output, "a share's name cannot end in .receipt");
  store::check_new(output);
  store::check_new(receipt);
  return located(request.table.string(), [&]() -> Record {
    Sender sender(request, key);
    const ppda::Exchange sent = sender.send();
    const ppda::Sight sight(sender.team, sender.table, sent);
    const double rounding = sender.check_rounding(sight);
    const ppda::Recovery exposure = ppda::exposure_of(sight, request.own_distances);
    check_exposure(sight, exposure, sender.table, most_exposure);
    const double with_rows = ppda::with_known_rows(sight, request.own_distances, exposure, known_rows, 0).share;

    tell_exposed_features(exposure, sender.table.names);

    const std::string bytes = encode_share(sender.share_of(sent, request.own_distances));
    store::create_file(receipt, encode_receipt(sender.receipt), store::Readers::owner);
    try {
      store::create_file(output, bytes, store::Readers::owner);
    } catch (const std::exception&) {
      fs::remove(receipt);
      throw;
    }
    return {{"rows", sender.table.rows},
            {"features", sender.table.columns},
            {"anchors", sent.messages.frame.anchors.rows()},
            {"exposure", exposure.share},
            {"known_rows_20", with_rows},
            {"rounding_error", rounding},
            {"share", output.string()},
            {"receipt", receipt.string()}};
  });
}

Report audit(const Request& request, const Key& key) {
  return located(request.table.string(), [&]() -> Report {
    Sender sender(request, key);
    const ppda::Sight sight(sender.team, sender.table, sender.send());
    static_cast<void>(sender.check_rounding(sight));
    return {ppda::audit(sight, request.own_distances, request.settings.integer("seed")), sender.table.names};
  });
}

Report audit(const FeatureTable& table, const Record& settings, bool own_distances) {
  Record all = settings_for(ppda::exchange_parameters());
  all.set_all(settings);
  require(!own_distances || all.real("epsilon") == 0, "a site's own distances would void the guarantee of epsilon");
  parallel::Team team;
  const ppda::Sight sight(team, table, ppda::exchange(team, table, all, ppda::Blinding::throwaway(table, all)));
  return {ppda::audit(sight, own_distances, settings.integer("seed")), names_of_features(table)};
}

std::string draft(const fs::path& table, const io::ColumnChoice& choice, const fs::path& output) {
  if (!output.empty()) store::check_new(output);
  std::string text =
      "# A draft from one site's table, for all sites to agree on. Put public ranges in place of these, which hint at\n"
      "# that table's extremes, and list every category that any site has. An empty cell is an error, unless its\n"
      "# column says what it stands for, as in { range = [0, 120], blank = 50 }.\n";
  located(table.string(), [&] {
    io::Sheet sheet(table, choice.sheet, choice.known_names());
    std::vector<std::string> remarks = sheet.remarks();
    text += io::draft_schema(sheet, choice, remarks).toml();
    for (const std::string& remark : remarks) note(remark);
  });
  if (!output.empty()) store::create_file(output, text);
  return text;
}

}  // namespace graphveil::sites
