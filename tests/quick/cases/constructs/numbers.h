#include <stdbool.h>

double kitMix(signed char small, unsigned long long large, float real, bool flag);
