#include "grow.h"

coreShape_t growPadded(coreShape_t shape, int margin) {
  return (coreShape_t){shape.rows + 2 * margin, shape.columns + 2 * margin};
}
