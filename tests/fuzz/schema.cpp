// A schema or a key.
#include "graphveil/io/schema.hpp"

#include <stdexcept>

#include "target.hpp"

void parse(std::string_view bytes) {
  using graphveil::io::Schema;
  const std::string text = Schema::parse(bytes).toml();
  if (Schema::parse(text).toml() != text) throw std::logic_error("a schema does not read back");
}
