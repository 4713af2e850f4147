#include "sweep/worker.hpp"

#include "graphveil/core/bytes.hpp"
#include "graphveil/core/stop.hpp"
#include "graphveil/parallel/session.hpp"
#include "graphveil/sweep/folder.hpp"
#include "sweep/guard.hpp"
#include "sweep/ticker.hpp"

namespace graphveil::sweep {
namespace {

constexpr size_t longest_message = 500;  // a column of text is as wide as its longest entry

std::string shortened(std::string_view message) {
  message = message.substr(0, message.find('\n'));
  size_t size = std::min(message.size(), longest_message);
  while (size > 0 && size < message.size() && (message[size] & 0xC0) == 0x80) --size;  // not inside a UTF-8 letter
  return std::string(message.substr(0, size));
}

/// A mistake here would otherwise surface only when the table is written, and for all rows.
void check_metrics(const Record& metrics, const Experiment& experiment) {
  const Record declared = experiment.metrics();
  for (const auto& [name, value] : metrics) {
    const Value* example = declared.find(name);
    if (example == nullptr || example->index() != value.index()) {
      throw std::logic_error(formatted("the metric '{}' is not declared, or has another type", name));
    }
  }
}

Report execute_in_team(const Order& order) {
  MPI_Group world = MPI_GROUP_NULL;
  MPI_Group members = MPI_GROUP_NULL;
  MPI_Comm communicator = MPI_COMM_NULL;
  MPI_Comm_group(MPI_COMM_WORLD, &world);
  MPI_Group_incl(world, static_cast<int>(order.ranks.size()), order.ranks.data(), &members);
  MPI_Comm_create_group(MPI_COMM_WORLD, members, static_cast<int>(Tag::team), &communicator);
  MPI_Group_free(&members);
  MPI_Group_free(&world);
  parallel::Team team(communicator);
  std::optional<Ticker> timer(std::in_place, [&order, watch = AwakeWatch()]() mutable {
    if (order.time_limit > 0 && watch.seconds() > order.time_limit) stop::set_expired(true);
    return 0.05;
  });
  Report report = execute(order, team);
  timer.reset();
  stop::set_expired(false);
  if (report.ending != Ending::stranded) MPI_Comm_free(&communicator);
  return report;
}

}  // namespace

Report execute(const Order& order, parallel::Team& team) {
  Report report;
  const auto save = [&](const std::string& bytes) {
    try {
      Folder(order.folder).save_checkpoint(order.task, bytes);
      report.checkpointed = true;
    } catch (const std::system_error& error) {  // a full disk is not the task's failure
      note(formatted("going on without a checkpoint: {}", error.what()));
    }
  };
  const Stopwatch watch;
  try {
    team.run([&] {
      stop::check();
      const Experiment& experiment = Experiments::get(order.experiment);
      Outcome outcome = experiment.run({order.stage,
                                        decode<Record>(order.settings),
                                        order.data_hash,
                                        order.data_folder,
                                        order.input,
                                        team,
                                        {order.checkpoint, save}});
      check_metrics(outcome.metrics, experiment);
      report.detail = encode(outcome.metrics);
      report.artefact = std::move(outcome.artefact);
    });
  } catch (const Stopped&) {
    report.ending = Ending::stopped;
  } catch (const Unavailable& error) {
    report.ending = Ending::trouble;
    report.detail = error.what();
  } catch (const std::exception& error) {
    report.ending = dynamic_cast<const parallel::Stranded*>(&error) != nullptr ? Ending::stranded : Ending::failed;
    report.detail = shortened(error.what());
  }
  report.seconds = watch.seconds();
  return report;
}

void work() {
  const Ticker listener([] {
    if (receive(0, Tag::stop)) {
      stop::request();
      send(0, Tag::alive);
    }
    return 0.05;
  });
  parallel::Team alone;
  Guard guard;
  for (parallel::Backoff backoff;; backoff.pause()) {
    const std::optional<Message> message = receive(0, Tag::order);
    if (!message) continue;
    if (message->bytes.empty()) return;
    const auto order = decode<Order>(message->bytes);
    const Report report = order.ranks.size() > 1 ? execute_in_team(order)
                          : order.guarded        ? guard.run(order)
                                                 : execute(order, alone);
    send(0, Tag::report, encode(report));
    backoff.reset();
  }
}

}  // namespace graphveil::sweep
