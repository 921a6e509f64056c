typedef struct {
  const int* sizes;
  int rank;
} kitShape;
