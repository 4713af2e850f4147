#include "cli/bundled.hpp"

namespace graphveil::cli {

namespace fs = std::filesystem;

fs::path bundled_jobs() {
  return fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "share/graphveil/jobs";
}

fs::path find_job(const std::string& name) {
  fs::path given = name;
  if (fs::is_regular_file(given) || (given.has_parent_path() && given.parent_path() != "jobs")) return given;
  fs::path bundled = bundled_jobs() / given.filename();
  if (!given.has_extension()) bundled += ".toml";
  return fs::is_regular_file(bundled) ? bundled : given;
}

}  // namespace graphveil::cli
