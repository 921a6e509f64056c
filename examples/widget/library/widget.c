#include "widget.h"

#include <stdlib.h>

struct widget {
  widgetShape_t shape;
  unsigned turns;
};

const char* widgetGetErrorString(widgetStatus_t status) {
  switch (status) {
  case WIDGET_STATUS_SUCCESS: return "no error";
  case WIDGET_STATUS_OVERWOUND: return "the spring would break";
  default: return "out of memory";
  }
}

widgetStatus_t widgetCreate(widgetHandle_t* handle, const widgetShape_t* shape) {
  *handle = calloc(1, sizeof **handle);
  if (!*handle) {
    return WIDGET_STATUS_NO_MEMORY;
  }
  (*handle)->shape = *shape;
  return WIDGET_STATUS_SUCCESS;
}

widgetStatus_t widgetDestroy(widgetHandle_t handle) {
  free(handle);
  return WIDGET_STATUS_SUCCESS;
}

widgetStatus_t widgetWind(widgetHandle_t handle, unsigned turns) {
  if (turns > WIDGET_MAX_TURNS - handle->turns) {
    return WIDGET_STATUS_OVERWOUND;
  }
  handle->turns += turns;
  return WIDGET_STATUS_SUCCESS;
}

widgetStatus_t widgetGetDistance(widgetHandle_t handle, double* value) {
  *value = 6.283185307179586 * handle->shape.radius * handle->turns;
  return WIDGET_STATUS_SUCCESS;
}

widgetStatus_t widgetGetTicks(widgetHandle_t handle, long* value) {
  *value = (long)handle->shape.teeth * handle->turns;
  return WIDGET_STATUS_SUCCESS;
}
