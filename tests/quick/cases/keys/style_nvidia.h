typedef struct {
  int sizes[2];
  unsigned char key[2];
  int* items;
  int count;
} kitPlan;

typedef struct {
  kitPlan* plans;
  int count;
} kitBatch;

const char* kitName(void);
