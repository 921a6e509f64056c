#include <stddef.h>

void kitCountPixels(int index, size_t* size);
void kitGetImage(int index, char* image);
