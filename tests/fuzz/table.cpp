// Delimited text, to features and to a drafted schema.
#include "graphveil/io/table.hpp"

#include "graphveil/store/file.hpp"
#include "target.hpp"

void parse(std::string_view bytes) {
  using namespace graphveil;
  // The other formats are parsed by libraries.
  if (bytes.starts_with("PAR1") || bytes.starts_with("\x89HDF") || bytes.starts_with("\xD0\xCF")) return;
  const store::TemporaryFolder folder(std::filesystem::temp_directory_path());
  store::File::create(folder.path / "t").append(bytes);
  io::Sheet sheet(folder.path / "t", "", {"label"});
  std::vector<std::string> remarks;
  io::features_of(sheet, {}, io::Schema::parse(io::draft_schema(sheet, {}, remarks).toml()));
  io::features_of(sheet, {});
}
