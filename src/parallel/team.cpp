#include "graphveil/parallel/team.hpp"

#include <algorithm>
#include <numeric>

#include "graphveil/core/error.hpp"
#include "graphveil/core/stop.hpp"
#include "graphveil/parallel/session.hpp"

namespace graphveil::parallel {
namespace {

enum Verdict : uint8_t { fine, stopped, failed, bad_input, unavailable };

constexpr double patience_seconds = 10;

std::pair<Verdict, std::string> judge(const std::exception_ptr& error) {
  try {
    if (error) std::rethrow_exception(error);
    return {fine, ""};
  } catch (const Stopped&) {
    return {stopped, ""};
  } catch (const Unavailable& gone) {
    return {unavailable, gone.what()};
  } catch (const InputError& input) {
    return {bad_input, input.what()};
  } catch (const std::exception& other) {
    return {failed, other.what()};
  }
}

}  // namespace

Team::Team(MPI_Comm communicator)
    : communicator_(communicator), rank_(rank_in(communicator)), size_(size_of(communicator)) {
  if (size_ > 1) MPI_Comm_dup(communicator, &votes_);
}

Team::~Team() {
  if (votes_ != MPI_COMM_NULL) MPI_Comm_free(&votes_);
}

Range Team::share(int64_t count) const {
  const int64_t first = count * rank_ / size_;
  return {first, count * (rank_ + 1) / size_ - first};
}

void Team::run(const std::function<void()>& work) {
  if (size_ == 1) {
    work();
    return;
  }
  settled_ = false;
  std::exception_ptr error;
  try {
    work();
  } catch (const std::exception&) {
    if (settled_) throw;
    error = std::current_exception();
  }
  vote(error);
}

void Team::check() {
  if (size_ > 1) vote(nullptr);
}

void Team::vote(const std::exception_ptr& error) {
  auto [verdict, message] = judge(error);
  // Not on the stack: an abandoned request may still write to it.
  thread_local std::array<int, 2> worst;
  worst = {verdict, rank_};
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallreduce(MPI_IN_PLACE, worst.data(), 1, MPI_2INT, MPI_MAXLOC, votes_, &request);
  if (!(verdict >= failed ? wait_for(request, patience_seconds) : wait_for(request))) {
    votes_ = MPI_COMM_NULL;
    throw Stranded(message);
  }
  if (worst[0] == fine) return;

  settled_ = true;
  constexpr int longest_message = 2048;
  message.resize(longest_message);
  MPI_Bcast(message.data(), longest_message, MPI_CHAR, worst[1], votes_);
  message.resize(std::min(message.find('\0'), message.size()));
  if (worst[0] == stopped) throw Stopped();
  if (worst[0] == unavailable) throw Unavailable(message);
  if (worst[0] == bad_input) throw InputError(message);
  throw std::runtime_error(message);
}

void Team::sum(std::span<double> values) {
  if (size_ == 1) return;
  check();
  MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_DOUBLE, MPI_SUM, communicator_);
}

void Team::minimum(std::span<int> values) {
  if (size_ == 1) return;
  check();
  MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_INT, MPI_MIN, communicator_);
}

std::vector<int> Team::gather_counts(size_t count) {
  std::vector<double> counts(size_);
  counts[rank_] = static_cast<double>(count);
  sum(counts);
  require(std::reduce(counts.begin(), counts.end()) <= std::numeric_limits<int>::max(),
          "the problem is too large for MPI to gather");
  return {counts.begin(), counts.end()};
}

size_t Team::total(const std::vector<int>& counts) { return std::reduce(counts.begin(), counts.end()); }

void Team::gather_items(const void* own, void* all, const std::vector<int>& counts, size_t item_bytes) {
  check();
  std::vector<int> starts(size_);
  std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
  MPI_Datatype item = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(static_cast<int>(item_bytes), MPI_BYTE, &item);
  MPI_Type_commit(&item);
  MPI_Allgatherv(own, counts[rank_], item, all, counts.data(), starts.data(), item, communicator_);
  MPI_Type_free(&item);
}

}  // namespace graphveil::parallel
