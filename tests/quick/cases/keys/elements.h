void kitFill(void* x, int type, int n, double* work, void* indexes);
