// The XML files of an .xlsx workbook, with '#' between them.
#include <archive.h>
#include <archive_entry.h>

#include "graphveil/core/text.hpp"
#include "graphveil/io/table.hpp"
#include "graphveil/store/file.hpp"
#include "target.hpp"

void parse(std::string_view bytes) {
  using namespace graphveil;
  constexpr std::array names = {"xl/workbook.xml", "xl/_rels/workbook.xml.rels", "xl/s.xml", "xl/sharedStrings.xml",
                                "xl/styles.xml"};
  const store::TemporaryFolder folder(std::filesystem::temp_directory_path());
  archive* zip = archive_write_new();
  archive_write_set_format_zip(zip);
  archive_write_open_filename(zip, (folder.path / "t").c_str());
  archive_entry* entry = archive_entry_new();
  archive_entry_set_filetype(entry, AE_IFREG);
  for (size_t index = 0; const std::string_view text : split(bytes, '#')) {
    archive_entry_set_pathname(entry, names[index++ % names.size()]);
    archive_write_header(zip, entry);
    archive_write_data(zip, text.data(), text.size());
  }
  archive_entry_free(entry);
  archive_write_free(zip);
  io::Sheet sheet(folder.path / "t", "", {"label"});
  io::features_of(sheet, {});
}
