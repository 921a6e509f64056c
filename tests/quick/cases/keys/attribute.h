#include <stddef.h>

typedef enum { KIT_KEY_LEVEL, KIT_KEY_TILES, KIT_KEY_BLOB } kitKey;

void kitSetOption(kitKey key, const void* value, size_t size);
void kitGetOption(kitKey key, void* value, int count, int* written);
