#pragma once

#include "problem.h"
#include "tiles.h"

/// One query, in one pass over the keys. The sums are rescaled whenever a larger score turns up.
template <int HeadSize> __device__ void attend(const Problem& problem, size_t query) {
  float largest = -INFINITY;
  float total = 0;
  float sums[HeadSize] = {};
  for (size_t key = 0; key < problem.length; ++key) {
    float score = 0;
    for (int i = 0; i < HeadSize; ++i) {
      score += problem.q[query * HeadSize + i] * problem.k[key * HeadSize + i];
    }
    score *= rsqrtf(HeadSize);
    const float rescale = expf(fminf(largest - score, 0));
    largest = fmaxf(largest, score);
    const float weight = expf(score - largest);
    total = total * rescale + weight;
    for (int i = 0; i < HeadSize; ++i) {
      sums[i] = sums[i] * rescale + weight * problem.v[key * HeadSize + i];
    }
  }
  for (int i = 0; i < HeadSize; ++i) {
    problem.out[query * HeadSize + i] = sums[i] / total;
  }
}

template <int HeadSize> __global__ void forward_kernel(Problem problem) {
  if (const size_t query = blockIdx.x * blockDim.x + threadIdx.x; query < problem.length) {
    attend<HeadSize>(problem, query);
  }
}

template <int HeadSize> cudaError_t forward(const Problem& problem, cudaStream_t stream) {
  forward_kernel<HeadSize><<<tiles_for(problem.length), tile_size, 0, stream>>>(problem);
  return cudaGetLastError();
}
