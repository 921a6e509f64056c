#define KIT_MAJOR MAJOR
int kitRun(void);
