#include "tiles.h"

extern "C" int planner_blocks(int length, int heads) { return tiles_for(length) * heads; }
