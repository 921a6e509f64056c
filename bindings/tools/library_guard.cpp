// Linked into every shared library that the build makes from a project's sources. It records the CUDA major.

#include <orchestrate/linkage.h>

ORCHESTRATE_MARK_MAJOR(ORCHESTRATE_CUDA_MAJOR);

#ifdef ORCHESTRATE_STATUS_TEXT
// The library's own copy of the CUDA runtime is hidden, and its module's exception needs the words for a status.
extern "C" const char* cudaGetErrorString(int status);

extern "C" ORCHESTRATE_EXPORT const char* ORCHESTRATE_STATUS_TEXT(int status) { return cudaGetErrorString(status); }
#endif
