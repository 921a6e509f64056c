#pragma once

#include <cuda_runtime_api.h>

/// Writes softmax(q k^T / sqrt(head_size)) v to out. Each has `length` rows of `head_size` numbers.
extern "C" cudaError_t flashForward(const float* q, const float* k, const float* v, float* out, int length,
                                    int head_size, cudaStream_t stream);

/// Whether this build has a kernel for heads of that size.
extern "C" bool flashSupports(int head_size);
