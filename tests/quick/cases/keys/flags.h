typedef enum { KIT_MODE_FAST = 1, KIT_MODE_QUIET = 4 } kitMode;
