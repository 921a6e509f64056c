typedef struct {
  unsigned low : 3;
  int : 1;
  int offset : 4;
} kitBits;
