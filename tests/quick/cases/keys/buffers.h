void kitClear(float* items, int count, void* bytes, int size);
