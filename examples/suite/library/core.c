#include "core.h"

long coreElements(coreShape_t shape) { return (long)shape.rows * shape.columns; }

int coreCudaMajor(void) { return STAGED_MAJOR; }
