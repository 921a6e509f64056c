#include "ops.h"

namespace {

constexpr int block_size = 256;

__global__ void scale(float* x, int n, float by) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    x[i] *= by;
  }
}

__global__ void axpy(float a, const float* x, const float* y, float* out, int n) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    out[i] = a * x[i] + y[i];
  }
}

template <typename Kernel, typename... Arguments>
cudaError_t launch(Kernel kernel, int n, cudaStream_t stream, Arguments... arguments) {
  if (n <= 0) {
    return n == 0 ? cudaSuccess : cudaErrorInvalidValue;
  }
  kernel<<<(n - 1) / block_size + 1, block_size, 0, stream>>>(arguments...);
  return cudaGetLastError();
}

} // namespace

cudaError_t opsScale(float* x, int n, float by, cudaStream_t stream) { return launch(scale, n, stream, x, n, by); }

cudaError_t opsAxpy(float a, const float* x, const float* y, float* out, int n, cudaStream_t stream) {
  return launch(axpy, n, stream, a, x, y, out, n);
}
