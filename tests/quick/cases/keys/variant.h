#ifdef KIT_PER_THREAD
#define kitCopy kitCopy_ptds
#endif

int kitCopy(int size);
