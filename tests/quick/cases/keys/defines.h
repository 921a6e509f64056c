#define KIT_DOUBLED (2 * LEVEL)
#ifdef WITH_EXTRAS
int kitExtra(void);
#endif
