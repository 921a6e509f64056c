#include "forward.cuh"

namespace {

/// A real kernel would use warpgroup instructions throughout. This one has just one, which only sm_90a compiles.
__global__ void hopper_kernel(Problem problem) {
  asm volatile("wgmma.fence.sync.aligned;");
  if (const size_t query = blockIdx.x * blockDim.x + threadIdx.x; query < problem.length) {
    attend<64>(problem, query);
  }
}

} // namespace

cudaError_t forward_on_hopper(const Problem& problem, cudaStream_t stream) {
  // A warpgroup is two tiles.
  hopper_kernel<<<(tiles_for(problem.length) + 1) / 2, 2 * tile_size, 0, stream>>>(problem);
  return cudaGetLastError();
}
