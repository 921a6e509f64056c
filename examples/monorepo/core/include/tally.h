#pragma once

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { TALLY_ROUND_DOWN, TALLY_ROUND_UP } tallyRounding_t;

typedef struct {
  int items;
  int block_size;
} tallyWork_t;

/** How many blocks the items make. */
int tallyBlocks(tallyWork_t work, tallyRounding_t rounding);

#ifdef __cplusplus
}
#endif
