enum kitStatus { KIT_SUCCESS, KIT_CLOSED = 5 };
enum kitStatus kitOpen(void);
long kitRead(int size);
