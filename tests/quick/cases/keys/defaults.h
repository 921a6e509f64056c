typedef enum { KIT_SLOW, KIT_FAST } kitSpeed;
typedef struct {
  unsigned version;
  kitSpeed speed;
  int tries;
} kitInfo_v2_t;

#define kitInfo_v2 (sizeof(kitInfo_v2_t) | 2 << 8)
