enum kitOperation { KIT_PLAIN, KIT_TRANSPOSED };
void kitScale(int n, float* x, int incx);
void kitInvert(enum kitOperation how, int m, int n, float* A, int lda);
