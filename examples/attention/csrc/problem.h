#pragma once

#include <cuda_runtime_api.h>

struct Problem {
  const float* q;
  const float* k;
  const float* v;
  float* out;
  int length;
};

/// Defined in forward.cuh, and instantiated by the generated sources.
template <int HeadSize> cudaError_t forward(const Problem& problem, cudaStream_t stream);

/// For heads of 64, on compute capability 9.0 alone.
cudaError_t forward_on_hopper(const Problem& problem, cudaStream_t stream);
