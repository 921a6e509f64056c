#include "tiles.h"

int tiles_for(int length) { return length / tile_size + (length % tile_size > 0 ? 1 : 0); }
