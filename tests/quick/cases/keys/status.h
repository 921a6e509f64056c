typedef enum { KIT_DONE, KIT_PENDING, KIT_BROKEN } kitResult;

const char* kitExplain(kitResult result);
kitResult kitRun(void);
