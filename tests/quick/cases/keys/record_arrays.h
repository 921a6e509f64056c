typedef union {
  int whole;
  float part;
} kitValue;
typedef struct {
  kitValue value;
} kitSample;
