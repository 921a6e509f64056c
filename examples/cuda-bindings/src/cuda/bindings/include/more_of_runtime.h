// What cuda.bindings has of the CUDA runtime, and cuda_runtime_api.h does not declare.
#pragma once

#include "graphics_types.h"

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

cudaError_t cudaProfilerStart(void);
cudaError_t cudaProfilerStop(void);

static inline cudaError_t getLocalRuntimeVersion(int* runtimeVersion) { return cudaRuntimeGetVersion(runtimeVersion); }

#ifdef __cplusplus
}
#endif
