#pragma once

typedef struct {
  int rows;
  int columns;
} coreShape_t;

long coreElements(coreShape_t shape);

/** The CUDA major that this copy of the library was staged for. */
int coreCudaMajor(void);
