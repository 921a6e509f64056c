#pragma once

#include "core.h"

long measureBytes(coreShape_t shape, int item_size);
