typedef struct {
  union {
    int asInt;
    float asFloat;
  };
  struct {
    int depth;
  } extent;
} kitNode;
