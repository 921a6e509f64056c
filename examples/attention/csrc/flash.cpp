// Chooses a kernel by the size of the head, and by the device.

#include "flash.h"

#include "head_sizes.h"
#include "problem.h"

namespace {

using Kernel = cudaError_t (*)(const Problem&, cudaStream_t);

Kernel generic_kernel(int head_size) {
  switch (head_size) {
#define KERNEL_CASE(size)                                                                                              \
  case size: return forward<size>;
    FOR_EACH_HEAD_SIZE(KERNEL_CASE)
  default: return nullptr;
  }
}

Kernel best_kernel(int head_size) {
#ifdef ATTENTION_HOPPER
  int device = 0;
  int major = 0;
  if (head_size == 64 && cudaGetDevice(&device) == cudaSuccess &&
      cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device) == cudaSuccess && major == 9) {
    return forward_on_hopper;
  }
#endif
  return generic_kernel(head_size);
}

} // namespace

bool flashSupports(int head_size) { return generic_kernel(head_size) != nullptr; }

cudaError_t flashForward(const float* q, const float* k, const float* v, float* out, int length, int head_size,
                         cudaStream_t stream) {
  const Kernel kernel = best_kernel(head_size);
  return kernel && length > 0 ? kernel({q, k, v, out, length}, stream) : cudaErrorInvalidValue;
}
