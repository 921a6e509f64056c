typedef struct {
  long long numerator, denominator;
} kitFraction;
enum kitKey { KIT_KEY_DEVICES, KIT_KEY_RATIOS };
void kitGet(enum kitKey key, void* value, int count);
void kitSet(enum kitKey key, const void* value, int count);
