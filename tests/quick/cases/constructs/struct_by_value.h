typedef struct {
  float x, y;
} kitPoint;

kitPoint kitMirror(kitPoint point);
