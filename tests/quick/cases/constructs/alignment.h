typedef struct __attribute__((aligned(128))) {
  char first;
} kitMap;

typedef struct __attribute__((packed)) {
  char tag;
  int value;
} kitPacked;
