#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace graphveil::store {

/// What a run wants of a folder. Two claims go together only as different shards of one split of one plan.
struct Claim {
  int shard = 0;
  int shards = 1;
  std::string plan;

  void fields(auto& visit) { visit(shard, shards, plan); }
};

/// A run's hold on a folder, without file locks. Each run writes a file of its own and then looks at the others'.
/// A holder on this machine is alive while its process is; one elsewhere, while it renews its file.
class Lease {
 public:
  static constexpr double renewal_seconds = 2;
  static constexpr double usual_expiry_seconds = 15;

  /// Refuses if a living run's claim does not go with this one. A dead run on another machine costs a wait of at
  /// most `expiry_seconds`.
  Lease(const std::filesystem::path& folder, const std::string& run, const Claim& claim,
        double expiry_seconds = usual_expiry_seconds);
  ~Lease();
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;

  /// Throws if another run has taken this one for dead.
  void renew() const;

  /// The runs that hold the folder now. It writes nothing, and so has to trust this machine's clock.
  static std::vector<std::string> holders(const std::filesystem::path& folder);

  /// The content of a lease file.
  struct Holder {
    std::string host;
    std::string machine;  ///< Equal where process ids mean the same.
    int process = 0;
    std::string birth;  ///< Tells the process from a later one with its id.
    Claim claim;

    void fields(auto& visit) { visit(host, machine, process, birth, claim); }
  };

 private:
  std::filesystem::path path_;
};

}  // namespace graphveil::store
