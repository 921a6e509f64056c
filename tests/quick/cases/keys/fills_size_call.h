#include <stddef.h>

void kitGetImage(int index, char* image);
void kitGetImageSize(int index, size_t* size);
