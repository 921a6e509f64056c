// How a binary exports a name and records its CUDA major, in each object format.
#pragma once

#define ORCHESTRATE_QUOTE(text) #text
#define ORCHESTRATE_EXPANDED(text) ORCHESTRATE_QUOTE(text)

// `orchestrate verify` reads the mark, which stripping keeps. Several objects of one binary may have it.
#ifdef _WIN32
#define ORCHESTRATE_EXPORT __attribute__((dllexport))
#define ORCHESTRATE_JOIN(start, end) start##end
#define ORCHESTRATE_MARK_MAJOR(major)                                                                                  \
  extern "C" ORCHESTRATE_EXPORT __attribute__((selectany)) const char ORCHESTRATE_JOIN(orchestrate_cuda_major_,        \
                                                                                       major) = 1
#else
#define ORCHESTRATE_EXPORT __attribute__((visibility("default")))
#define ORCHESTRATE_MARK_MAJOR(major) __asm__(".ident \"orchestrate-cuda-major=" ORCHESTRATE_EXPANDED(major) "\"")
#endif
