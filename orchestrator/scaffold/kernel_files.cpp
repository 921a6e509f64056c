// The text of a first kernel, with its header and its tables. @ stands for the library's name.

#include "scaffold/kernel_files.hpp"

#include "support/error.hpp"
#include "support/text.hpp"

namespace orchestrate {
namespace {

constexpr const char* kernel_tables = R"(
[tool.orchestrate.library.@]
headers = ["@.h"]
include-dirs = ["kernels"]
sources = ["kernels/*.cu"]
prefix = "@"
# architectures = ["80", "90"]

[tool.orchestrate.library.@.function]
@Scale = { buffers = { x = "n" }, stream = "stream" }
)";

constexpr const char* kernel_header = R"(// Each function here becomes one of the Python module `@`.
#pragma once

#include <cuda_runtime_api.h>

/// Multiplies the first n items of x.
extern "C" cudaError_t @Scale(float* x, int n, float by, cudaStream_t stream);
)";

constexpr const char* kernel_source = R"(#include "@.h"

namespace {

constexpr int block_size = 256;

__global__ void scale(float* x, int n, float by) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    x[i] *= by;
  }
}

} // namespace

cudaError_t @Scale(float* x, int n, float by, cudaStream_t stream) {
  if (n <= 0) {
    return n == 0 ? cudaSuccess : cudaErrorInvalidValue;
  }
  scale<<<(n - 1) / block_size + 1, block_size, 0, stream>>>(x, n, by);
  return cudaGetLastError();
}
)";

} // namespace

KernelFiles kernel_files(const std::string& library) {
  if (!is_identifier(library)) {
    throw UsageError("'{}' cannot name a library: use letters, digits and underscores", library);
  }
  const auto named = [&](const char* text) { return replace_all(text, "@", library); };
  return {.tables = named(kernel_tables),
          .sources = {{named("kernels/@.h"), named(kernel_header)}, {named("kernels/@.cu"), named(kernel_source)}}};
}

} // namespace orchestrate
