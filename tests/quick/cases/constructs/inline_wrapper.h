int kitInit_internal(unsigned long size, int value);
static inline int kitInit(int value) { return kitInit_internal(sizeof(double), value); }
