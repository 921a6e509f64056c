#include "measure.h"

long measureBytes(coreShape_t shape, int item_size) { return coreElements(shape) * item_size; }
