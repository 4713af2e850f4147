#pragma once

#include <ATen/core/Tensor.h>
#include <ATen/ops/from_blob.h>

#include <span>
#include <vector>

namespace graphveil::gnn {

template <class Number>
at::Tensor to_tensor(std::span<const Number> values) {
  return at::from_blob(const_cast<Number*>(values.data()), {std::ssize(values)},
                       c10::CppTypeToScalarType<Number>::value)
      .clone();
}

template <class Number>
at::Tensor to_tensor(const std::vector<Number>& values) {
  return to_tensor(std::span<const Number>(values));
}

inline std::vector<float> to_vector(const at::Tensor& tensor) {
  const at::Tensor dense = tensor.detach().cpu().contiguous();
  return {dense.const_data_ptr<float>(), dense.const_data_ptr<float>() + dense.numel()};
}

}  // namespace graphveil::gnn
