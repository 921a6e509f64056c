typedef union {
  int whole;
  float real;
} kitValue;
