#include "graphveil/core/threads.hpp"

#include <omp.h>

#include <algorithm>
#include <exception>

namespace graphveil::threads {
namespace {

int allowed = 1;

void as_tasks(size_t size, const std::function<void(size_t)>& work) {
  const size_t tasks = std::min<size_t>(size, 8 * allowed);
  std::vector<std::exception_ptr> errors(tasks);
#pragma omp taskloop grainsize(1) default(shared)
  for (size_t task = 0; task < tasks; ++task) {
    try {
      for (size_t i = size * task / tasks; i < size * (task + 1) / tasks; ++i) work(i);
    } catch (...) {
      errors[task] = std::current_exception();
    }
  }
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
}

}  // namespace

int available() {
  static const int cores = omp_get_max_threads();
  return cores;
}

void use(int count) { allowed = count; }
int count() { return allowed; }
int index() { return omp_get_thread_num(); }

void for_each(size_t size, const std::function<void(size_t)>& work) {
  if (allowed == 1 || size <= 1) {
    for (size_t i = 0; i < size; ++i) work(i);
  } else if (omp_in_parallel() != 0) {
    as_tasks(size, work);
  } else {
    std::exception_ptr error;
#pragma omp parallel num_threads(allowed)
#pragma omp masked
    try {
      as_tasks(size, work);
    } catch (...) {
      error = std::current_exception();
    }
    if (error) std::rethrow_exception(error);
  }
}

}  // namespace graphveil::threads
