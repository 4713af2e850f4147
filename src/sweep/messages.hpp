#pragma once

#include <mpi.h>

#include <optional>
#include <string>
#include <vector>

#include "graphveil/store/digest.hpp"
#include "graphveil/sweep/experiment.hpp"

/// What passes between the dispatcher and the ranks that compute.
namespace graphveil::sweep {

enum class Tag : uint8_t {
  order,   ///< An Order, or nothing for the end of the run.
  report,  ///< The one answer to each order.
  stop,
  alive,  ///< The answer to a stop, while the task may take longer.
  team,
};

struct Order {
  store::Digest task;
  std::string experiment, stage, settings, data_hash;
  std::string input, checkpoint;
  std::string folder, data_folder;
  std::vector<int> ranks;  ///< The first leads.
  bool guarded = false;
  double time_limit = 0;

  void fields(auto& visit) {
    visit(task, experiment, stage, settings, data_hash, input, checkpoint, folder, data_folder, ranks, guarded,
          time_limit);
  }
};

enum class Ending : uint8_t {
  done,
  failed,
  stopped,
  died,      ///< The child process that ran it.
  stranded,  ///< Failed, and the rest of its team will never report.
  trouble,   ///< The rank cannot work, through no fault of the task.
};

struct Report {
  Ending ending = Ending::done;
  std::string detail = {};  ///< The encoded metrics, or a message.
  std::string artefact = {};
  double seconds = 0;
  bool checkpointed = false;

  void fields(auto& visit) { visit(ending, detail, artefact, seconds, checkpointed); }
};

struct Message {
  int sender = 0;
  std::string bytes;
};

void send(int rank, Tag tag, const std::string& bytes = {});

/// Does not wait.
std::optional<Message> receive(int rank, Tag tag);

}  // namespace graphveil::sweep
