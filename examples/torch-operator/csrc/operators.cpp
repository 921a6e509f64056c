// Declares the operators, and implements them for the CPU. There is no Python binding: torch.ops is one.
// These headers compile several times faster than torch/extension.h.

#include "shrink.h"

#include <ATen/Dispatch.h>
#include <ATen/core/Tensor.h>
#include <ATen/ops/empty_like.h>
#include <torch/library.h>

namespace {

at::Tensor forward(const at::Tensor& input, double by) {
  const at::Tensor x = input.contiguous();
  at::Tensor out = at::empty_like(x);
  AT_DISPATCH_FLOATING_TYPES(x.scalar_type(), "softshrink", [&] {
    const auto* const from = x.const_data_ptr<scalar_t>();
    std::transform(from, from + x.numel(), out.mutable_data_ptr<scalar_t>(),
                   [&](scalar_t value) { return shrunk<scalar_t>(value, by); });
  });
  return out;
}

at::Tensor backward(const at::Tensor& output_gradient, const at::Tensor& input, double by) {
  TORCH_CHECK(output_gradient.sizes() == input.sizes(), "the gradient must have the input's shape");
  const at::Tensor gradient = output_gradient.contiguous();
  const at::Tensor x = input.contiguous();
  at::Tensor out = at::empty_like(x);
  AT_DISPATCH_FLOATING_TYPES(x.scalar_type(), "softshrink_backward", [&] {
    const auto* const from = gradient.const_data_ptr<scalar_t>();
    std::transform(from, from + x.numel(), x.const_data_ptr<scalar_t>(), out.mutable_data_ptr<scalar_t>(),
                   [&](scalar_t each, scalar_t value) { return shrunk_gradient<scalar_t>(each, value, by); });
  });
  return out;
}

} // namespace

TORCH_LIBRARY(softshrink, library) {
  library.def("forward(Tensor x, float by) -> Tensor");
  library.def("backward(Tensor gradient, Tensor x, float by) -> Tensor");
}

TORCH_LIBRARY_IMPL(softshrink, CPU, library) {
  library.impl("forward", &forward);
  library.impl("backward", &backward);
}
