int kitInit_v2(void);
#define kitInit kitInit_v2
