typedef enum { KIT_DONE, KIT_BROKEN } kitResult;

kitResult kitLastError(void);
