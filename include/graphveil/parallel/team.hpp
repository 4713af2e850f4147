#pragma once

#include <mpi.h>

#include <cstdint>
#include <exception>
#include <functional>
#include <span>
#include <stdexcept>
#include <vector>

namespace graphveil::parallel {

/// This rank failed, and the others did not come to hear of it: they wait in a collective that it has left.
/// Only the end of the process frees them.
struct Stranded : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Range {
  int64_t first = 0;
  int64_t size = 0;
};

/// The ranks that work on one problem. An exception on one of them reaches the others at their next collective,
/// in place of that collective. Every method but the accessors is collective.
class Team {
 public:
  /// The communicator stays the caller's.
  explicit Team(MPI_Comm communicator = MPI_COMM_SELF);
  ~Team();
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;

  [[nodiscard]] MPI_Comm communicator() const { return communicator_; }
  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  /// This rank's part of `count` items.
  [[nodiscard]] Range share(int64_t count) const;

  /// If `work` throws on any rank, this throws the same kind of error with the same message on all.
  void run(const std::function<void()>& work);

  /// Throws if another rank has thrown. Call it before handing the communicator to a library.
  void check();

  void sum(std::span<double> values);
  double sum_of(double value) {
    sum({&value, 1});
    return value;
  }
  void minimum(std::span<int> values);

  /// As `gather`, into memory of the right size.
  void gather_into(std::span<const double> own, double* all) {
    gather_items(own.data(), all, gather_counts(own.size()), sizeof(double));
  }

  /// Every rank's items, in rank order.
  template <class Item>
  std::vector<Item> gather(std::vector<Item> own) {
    if (size_ == 1) return own;
    const std::vector<int> counts = gather_counts(own.size());
    std::vector<Item> all(total(counts));
    gather_items(own.data(), all.data(), counts, sizeof(Item));
    return all;
  }

 private:
  void vote(const std::exception_ptr& error);
  std::vector<int> gather_counts(size_t count);
  static size_t total(const std::vector<int>& counts);
  void gather_items(const void* own, void* all, const std::vector<int>& counts, size_t item_bytes);

  MPI_Comm communicator_;
  MPI_Comm votes_ = MPI_COMM_NULL;  ///< Apart from the work, so that a vote never pairs with a library's collective.
  int rank_, size_;
  bool settled_ = false;  ///< A vote has ended the work on every rank.
};

}  // namespace graphveil::parallel
