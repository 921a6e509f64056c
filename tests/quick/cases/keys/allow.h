typedef enum { KIT_DONE, KIT_NOT_READY, KIT_BROKEN } kitResult;

kitResult kitQuery(int* progress);
