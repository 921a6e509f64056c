typedef struct {
  char label[4];
  char secret[4];
} kitId;
