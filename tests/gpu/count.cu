extern "C" __global__ void count(unsigned* out) { out[threadIdx.x] = threadIdx.x + 1; }
