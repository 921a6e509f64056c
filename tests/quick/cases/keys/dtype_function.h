typedef enum { KIT_KEY_LEVEL, KIT_KEY_SCALE } kitKey;
