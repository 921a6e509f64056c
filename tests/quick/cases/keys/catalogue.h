/* The least that the catalogue's recipe for nvvm can be applied to. */
typedef enum { NVVM_FINE, NVVM_BROKEN } nvvmResult;
const char* nvvmGetErrorString(nvvmResult result);
nvvmResult nvvmCountSheep(int* sheep);
