typedef enum { KIT_MODE_SLOW, KIT_MODE_FAST } kitMode;

int kitRun(kitMode mode);
