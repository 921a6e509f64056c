typedef enum { KIT_DONE, KIT_BROKEN } kitCode;
typedef struct {
  kitCode code;
  int detail;
} kitOutcome;

kitOutcome kitRun(void);
