#ifndef WIDGET_H
#define WIDGET_H

#ifdef __cplusplus
extern "C" {
#endif

#define WIDGET_MAX_TURNS 100

typedef enum {
  WIDGET_STATUS_SUCCESS = 0,
  WIDGET_STATUS_OVERWOUND = 1,
  WIDGET_STATUS_NO_MEMORY = 2,
} widgetStatus_t;

/** How a widget is made. */
typedef struct {
  int teeth;
  double radius;
} widgetShape_t;

typedef struct widget* widgetHandle_t;

/** Describes a status. */
const char* widgetGetErrorString(widgetStatus_t status);

/**
 * \brief Makes a widget.
 * \param[out] handle The new widget.
 * \param[in] shape Its shape, which is copied.
 */
widgetStatus_t widgetCreate(widgetHandle_t* handle, const widgetShape_t* shape);

widgetStatus_t widgetDestroy(widgetHandle_t handle);

/** Winds the widget, up to WIDGET_MAX_TURNS in all. */
widgetStatus_t widgetWind(widgetHandle_t handle, unsigned turns);

/** How far the rim has travelled. */
widgetStatus_t widgetGetDistance(widgetHandle_t handle, double* value);

widgetStatus_t widgetGetTicks(widgetHandle_t handle, long* value);

#ifdef __cplusplus
}
#endif

#endif
