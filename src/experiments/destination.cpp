#include "experiments/destination.hpp"

#include "graphveil/store/file.hpp"

namespace graphveil::experiments {
namespace {

bool lies_in(const fs::path& inner, const fs::path& outer) {
  return *fs::weakly_canonical(fs::absolute(inner))
              .lexically_relative(fs::weakly_canonical(fs::absolute(outer)))
              .begin() != "..";
}

}  // namespace

Output::Output(const Destination& destination, const fs::path& input)
    : target_(fs::weakly_canonical(fs::absolute(destination.path) / "x").parent_path()) {
  const std::string shown = destination.path.string();
  require(input.empty() || (!lies_in(input, target_) && !lies_in(target_, input)),
          "{} is the input, holds it or lies in it; choose another output", shown);
  for (const char* format : {".gz", ".zip", ".xlsx", ".parquet"})
    require(lower(target_.extension().string()) != format, "{}: the output is a folder, or a .csv file for a table",
            shown);
  if (!fs::exists(target_) || (fs::is_directory(target_) && fs::is_empty(target_))) return;
  require(destination.overwrite, "{} exists already; --overwrite replaces it", shown);
  if (!fs::is_directory(target_)) {
    require(lower(target_.extension().string()) == ".csv" && fs::is_regular_file(input),
            "{} is no output of a cloak, and so is not replaced", shown);
    return;
  }
  const std::string stem = target_.filename().string();
  for (const auto& entry : fs::recursive_directory_iterator(target_)) {
    const std::string name = entry.path().filename().string();
    const bool from_pyg = entry.path().parent_path() == target_ / "processed" && name.ends_with(".pt");
    require(entry.is_directory() || from_pyg || name == stem + ".csv" ||
                (name.starts_with(stem + "_") && name.ends_with(".txt")),
            "{} holds {}, which no cloak wrote, and so is not replaced", shown, excerpt(name));
  }
}

void Output::write(const std::function<void(const fs::path&)>& make) const {
  const store::TemporaryFolder scratch(target_.parent_path());
  const fs::path fresh = scratch.path / target_.filename();
  make(fresh);
  if (fs::exists(target_)) fs::rename(target_, fs::path(fresh) += ".old");
  fs::rename(fresh, target_);
}

}  // namespace graphveil::experiments
