typedef struct {
  int sizes[2];
  unsigned char key[2];
  int* items;
  int count;
} kitPlan;

const char* kitName(void);
