int kitLookUp(const char* symbol, void** function, int version, unsigned long flags, int* status);

int kitCopy_v2(int size);
#define kitCopy kitCopy_v2
typedef int (*PFN_kitCopy_v2000)(short size);
typedef int (*PFN_kitCopy_v3020)(int size);
