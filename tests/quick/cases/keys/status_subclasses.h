typedef enum { KIT_SUCCESS, KIT_ERROR_NOT_FOUND, KIT_ERROR_MEMORY } kitResult;

const char* kitExplain(kitResult result);
kitResult kitRun(void);
