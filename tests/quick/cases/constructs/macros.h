typedef struct kitStream_st* kitStream;
typedef enum { KIT_MODE_SLOW, KIT_MODE_FAST } kitMode;

#define KIT_VERSION (3 * 1000 + 4)
#define KIT_RATIO 0.25F
#define KIT_GREETING "say \"hi\"\n"
#define KIT_ALL_BITS 0xffffffffffffffffULL
#define KIT_LEGACY ((kitStream)0x1)
#define KIT_USUAL ((kitMode)1)
#define KIT_TWICE(x) (2 * (x))
#define KIT_EMPTY
