int kitLabelled(void) __asm__("kit_real_label");
int kitPlain(void);
