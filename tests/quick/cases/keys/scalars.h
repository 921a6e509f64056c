void kitNorm(const float* factor, const float* x, double* result);
