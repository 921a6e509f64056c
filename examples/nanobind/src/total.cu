#include "total.h"

#include <stdexcept>

namespace {

__device__ float sum;

__global__ void add_up(const float* values, size_t count) {
  float own = 0;
  for (size_t i = threadIdx.x; i < count; i += blockDim.x) {
    own += values[i];
  }
  atomicAdd(&sum, own);
}

void check(cudaError_t status) {
  if (status != cudaSuccess) {
    throw std::runtime_error(cudaGetErrorString(status));
  }
}

} // namespace

float total_on_device(const float* values, size_t count) {
  float total = 0;
  check(cudaMemcpyToSymbol(sum, &total, sizeof total));
  add_up<<<1, 256>>>(values, count);
  check(cudaGetLastError());
  check(cudaMemcpyFromSymbol(&total, sum, sizeof total));
  return total;
}
