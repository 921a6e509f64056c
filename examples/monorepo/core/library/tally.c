#include "tally.h"

int tallyBlocks(tallyWork_t work, tallyRounding_t rounding) {
  return (work.items + (rounding == TALLY_ROUND_UP ? work.block_size - 1 : 0)) / work.block_size;
}
