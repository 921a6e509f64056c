typedef struct {
  void** arguments;
} kitNode;

void kitLaunch(void** arguments);
