#pragma once

#include <functional>
#include <type_traits>
#include <vector>

/// The threads of one process. Work is cut up by its size alone, so that results are the same on any number of them.
namespace graphveil::threads {

/// The cores that the process may use, or OMP_NUM_THREADS. Ask before anything limits OpenMP.
int available();

/// There is one until this is called, as for a rank of a sweep. Call it before any work.
void use(int count);
int count();
/// Of the calling thread, below `count()`.
int index();

/// Calls may nest; idle threads then help. Of several errors, that of the lowest index is thrown.
void for_each(size_t size, const std::function<void(size_t)>& work);

template <class Work>
auto map(size_t size, const Work& work) {
  std::vector<std::invoke_result_t<Work, size_t>> results(size);
  for_each(size, [&](size_t i) { results[i] = work(i); });
  return results;
}

}  // namespace graphveil::threads
