typedef enum { KIT_LOW, KIT_HIGH } kitLevel;
typedef struct {
  int n;
} kitBox;
int kitRun(int n);
