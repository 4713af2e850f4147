#pragma once

#include <filesystem>

#include "graphveil/core/parameter.hpp"
#include "graphveil/io/schema.hpp"
#include "graphveil/ppda/secret.hpp"

/// PPDA between real sites and a server: their files, and each party's step. docs/sites.md has the formats.
namespace graphveil::sites {

namespace fs = std::filesystem;

/// What the sites have in common, and the server must never see.
struct Key {
  ppda::Secret secret;
  Record settings;  ///< Of `key_parameters`, with `scale` settled.
  io::Schema schema;
};

Parameters key_parameters();

io::Schema read_schema(const fs::path& path);

/// With a fresh secret. Only its owner can read the file, which must be new.
void write_key(const fs::path& path, Record settings, const io::Schema& schema);
Key read_key(const fs::path& path);

}  // namespace graphveil::sites
