#ifdef __cplusplus
extern "C" {
#endif

int kitOpen_v2(int mode);
#define kitOpen kitOpen_v2
#define kitClose kitClose_v2
int kitLabelled(void) __asm__("kit_real_label");

#ifdef __cplusplus
}
#endif
