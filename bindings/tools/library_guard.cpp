// Linked into every shared library that the build makes from a project's sources. It records the CUDA major.

#define QUOTE(text) #text
#define EXPANDED(text) QUOTE(text)

// For `orchestrate verify`.
__asm__(".ident \"orchestrate-cuda-major=" EXPANDED(ORCHESTRATE_CUDA_MAJOR) "\"");

#ifdef ORCHESTRATE_STATUS_TEXT
// The library's own copy of the CUDA runtime is hidden, and its module's exception needs the words for a status.
extern "C" const char* cudaGetErrorString(int status);

extern "C" __attribute__((visibility("default"))) const char* ORCHESTRATE_STATUS_TEXT(int status) {
  return cudaGetErrorString(status);
}
#endif
