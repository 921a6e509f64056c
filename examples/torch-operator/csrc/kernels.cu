// Implements the operators for the GPU.

#include "shrink.h"

#include <ATen/Dispatch.h>
#include <ATen/core/Tensor.h>
#include <ATen/ops/empty_like.h>
#include <c10/cuda/CUDAException.h>
#include <c10/cuda/CUDAGuard.h>
#include <torch/library.h>

namespace {

constexpr int block_size = 256;

/// With no gradient it is the forward pass.
template <typename Number>
__global__ void shrink(const Number* gradient, const Number* x, Number* out, int64_t n, Number by) {
  const int64_t i = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) {
    out[i] = gradient ? shrunk_gradient(gradient[i], x[i], by) : shrunk(x[i], by);
  }
}

at::Tensor launch(const at::Tensor& gradient, const at::Tensor& x, double by) {
  const c10::cuda::CUDAGuard guard(x.device());
  at::Tensor out = at::empty_like(x);
  if (x.numel() == 0) {
    return out;
  }
  AT_DISPATCH_FLOATING_TYPES(x.scalar_type(), "softshrink", [&] {
    shrink<scalar_t><<<(x.numel() - 1) / block_size + 1, block_size, 0, c10::cuda::getCurrentCUDAStream()>>>(
        gradient.defined() ? gradient.const_data_ptr<scalar_t>() : nullptr, x.const_data_ptr<scalar_t>(),
        out.mutable_data_ptr<scalar_t>(), x.numel(), by);
  });
  C10_CUDA_KERNEL_LAUNCH_CHECK();
  return out;
}

at::Tensor forward(const at::Tensor& x, double by) { return launch({}, x.contiguous(), by); }

at::Tensor backward(const at::Tensor& gradient, const at::Tensor& x, double by) {
  TORCH_CHECK(gradient.sizes() == x.sizes() && gradient.device() == x.device(),
              "the gradient must have the input's shape and device");
  return launch(gradient.contiguous(), x.contiguous(), by);
}

} // namespace

TORCH_LIBRARY_IMPL(softshrink, CUDA, library) {
  library.impl("forward", &forward);
  library.impl("backward", &backward);
}
