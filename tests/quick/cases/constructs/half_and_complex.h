typedef struct __attribute__((aligned(8))) {
  float x, y;
} kitComplex;

#ifdef __cplusplus
#include "included/half.h"

extern "C" void kitHalve(const kitHalf* alpha, kitComplex tolerance);
#endif
