#include "graphveil/sites/key.hpp"

#include "core/toml.hpp"
#include "graphveil/core/error.hpp"
#include "graphveil/ppda/privacy.hpp"
#include "graphveil/store/file.hpp"

namespace graphveil::sites {
namespace {

constexpr double usual_scale = 1e4;

/// Of a secret, so that a slip in copying it is noticed at the site.
std::string check_of(const ppda::Secret& secret) { return secret.tag("check").substr(0, 8); }

}  // namespace

Parameters key_parameters() {
  return {
      {"scale", 0.0, "about the largest norm of a row; 0 takes it from the schema, or else 1e4", 0, 1e100},
      {"anchors", 0, "0 takes min(features + 1, 1025); fewer than features + 1 make distances approximate", 0, 20000},
      ppda::clip_parameter()};
}

io::Schema read_schema(const fs::path& path) {
  const std::string text = store::read_small_file(path);
  return located(path.string(), [&] {
    io::Schema schema = io::Schema::parse(text);
    require(!schema.columns.empty(), "the schema has no columns; `graphveil ppda schema` drafts one");
    return schema;
  });
}

void write_key(const fs::path& path, Record settings, const io::Schema& schema) {
  size_t features = 0;
  for (const io::Schema::Column& column : schema.columns) features += column.features();
  require(
      settings.count("anchors") != 1 && (features == 0 || std::cmp_less_equal(settings.count("anchors"), features + 1)),
      "the anchors have to number from 2 to one more than the features");
  if (settings.real("scale") == 0) {
    const double radius = std::max(schema.radius(), settings.real("clip_radius"));
    settings.set("scale", radius > 0 ? radius : usual_scale);
  }
  const ppda::Secret secret = ppda::Secret::fresh();
  const std::string text = formatted(
      "# A graphveil key. Give it to the sites, and never to the server.\n"
      "secret = \"{}\"\ncheck = \"{}\"\nscale = {:e}\nanchors = {}\nclip_radius = {:e}\n{}",
      secret.hex(), check_of(secret), settings.real("scale"), settings.count("anchors"), settings.real("clip_radius"),
      schema.toml());
  store::create_file(path, text, store::Readers::owner);
}

Key read_key(const fs::path& path) {
  const std::string text = store::read_small_file(path);
  return located(path.string() + " is not a sound key", [&] {
    std::vector<std::string> keys = names_of(key_parameters());
    keys.insert(keys.end(), {"secret", "check"});
    io::Schema schema = io::Schema::parse(text, keys);
    const toml::table root = toml::parse(text);
    const auto secret = ppda::Secret::from_hex(root["secret"].value_or(std::string()));
    require(root["check"].value_or(std::string()) == check_of(secret), "its secret has been changed");
    Record given;
    for (const std::string& name : names_of(key_parameters())) given.set(name, root[name].value_or(-1.0));
    Key key{secret, settings_for(key_parameters(), given), std::move(schema)};
    require(key.settings.real("scale") > 0, "scale must be above 0");
    return key;
  });
}

}  // namespace graphveil::sites
