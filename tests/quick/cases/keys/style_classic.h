typedef enum { KIT_OK, KIT_BROKEN } kitResult;
typedef enum { KIT_MODE_SLOW = 1, KIT_MODE_FAST } kitMode;
typedef struct kitQueue_st* kitQueue;
typedef struct {
  kitQueue mainQueue;
  kitMode mode;
  int sizes[2];
  char label[4];
} kitPlan;

kitResult kitOpen(kitQueue* queue, kitMode mode, const char* name);
kitResult kitSum(kitQueue queue, const float* items, int count);
kitResult kitGetName(char* name, int len);
kitResult kitLaunch(void** arguments);
int kitCount(void);
