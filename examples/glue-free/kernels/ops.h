// The whole interface: each function here becomes one of the Python module `saxpy.bindings.ops`.
#pragma once

#include <cuda_runtime_api.h>

/// Multiplies x by a number.
extern "C" cudaError_t opsScale(float* x, int n, float by, cudaStream_t stream);

/// Writes a * x + y to out.
extern "C" cudaError_t opsAxpy(float a, const float* x, const float* y, float* out, int n, cudaStream_t stream);
