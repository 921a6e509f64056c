#include <stdio.h>

void kitScale(const float* in, float* out, void* data, float** batch);
void kitLogTo(FILE* file);
