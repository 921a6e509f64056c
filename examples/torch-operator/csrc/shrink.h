// Soft shrinkage and its gradient, for one number. The CPU and the GPU share them.
#pragma once

#include <c10/macros/Macros.h>

template <typename Number> C10_HOST_DEVICE Number shrunk(Number x, Number by) {
  if (x > by) {
    return x - by;
  }
  return x < -by ? x + by : Number(0);
}

template <typename Number> C10_HOST_DEVICE Number shrunk_gradient(Number gradient, Number x, Number by) {
  return x > by || x < -by ? gradient : Number(0);
}
