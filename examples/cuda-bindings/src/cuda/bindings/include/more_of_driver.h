// What cuda.bindings has of the driver, and cuda.h does not declare.
#pragma once

#include "graphics_types.h"

#include <cuda.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { CU_OUT_KEY_VALUE_PAIR, CU_OUT_CSV } CUoutput_mode;

CUresult cuProfilerInitialize(const char* configFile, const char* outputFile, CUoutput_mode outputMode);
CUresult cuProfilerStart(void);
CUresult cuProfilerStop(void);

// Modules that were compiled for CUDA 13 may still ask for these of CUDA 12.
#if CUDA_VERSION >= 13000
CUresult cuCtxCreate_v2(CUcontext* pctx, unsigned int flags, CUdevice dev);
CUresult cuCtxCreate_v3(CUcontext* pctx, CUexecAffinityParam* paramsArray, int numParams, unsigned int flags,
                        CUdevice dev);
CUresult cuStreamGetCaptureInfo_v2(CUstream hStream, CUstreamCaptureStatus* captureStatus_out, cuuint64_t* id_out,
                                   CUgraph* graph_out, const CUgraphNode** dependencies_out,
                                   size_t* numDependencies_out);
#endif

#ifdef __cplusplus
}
#endif
