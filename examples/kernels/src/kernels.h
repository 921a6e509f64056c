#pragma once

#include <cuda_runtime_api.h>

/// Adds `bias` to each of `rows` rows, and clamps at zero.
cudaError_t launch_bias_relu(float* values, const float* bias, int rows, int columns, cudaStream_t stream);

cudaError_t launch_scale(float* values, int count, float factor, cudaStream_t stream);
