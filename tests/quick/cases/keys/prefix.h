#define KITX_LIMIT 4
int kitxOpen(void);
int KitClose(void);
int otherFlush(void);
