#pragma once

#include <filesystem>
#include <string>

/// The job files that come with the program, in share/graphveil beside its folder.
namespace graphveil::cli {

std::filesystem::path bundled_jobs();

/// `name` itself if there is such a file. Otherwise "demo", "demo.toml" and "jobs/demo.toml" name a bundled job.
std::filesystem::path find_job(const std::string& name);

}  // namespace graphveil::cli
