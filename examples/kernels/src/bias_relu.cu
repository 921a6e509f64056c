#include "kernels.h"

__global__ void bias_relu(float* values, const float* bias, int count, int columns) {
  const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i < count) {
    values[i] = fmaxf(values[i] + bias[i % columns], 0.0F);
  }
}

cudaError_t launch_bias_relu(float* values, const float* bias, int rows, int columns, cudaStream_t stream) {
  bias_relu<<<(rows * columns + 255) / 256, 256, 0, stream>>>(values, bias, rows * columns, columns);
  return cudaGetLastError();
}
