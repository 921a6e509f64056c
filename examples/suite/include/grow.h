#pragma once

#include "core.h"

coreShape_t growPadded(coreShape_t shape, int margin);
