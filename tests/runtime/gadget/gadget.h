/* One of each C construct that the generator handles. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GADGET_VERSION (3 * 1000 + 4)
#define GADGET_RATIO 0.25F
#define GADGET_NAME "say \"hi\"\n"
#define GADGET_LEGACY ((gadgetHandle)0x1)
#define GADGET_ALL_BITS 0xffffffffffffffffULL
#define GADGET_FAVOURITE ((gadgetColor_t)2)
#define GADGET_TWICE(x) (2 * (x))
#define GADGET_CONFIG_INIT {sizeof(gadgetConfig_t), 0xcafe, -1}
#define gadgetStamped_v2 (unsigned)(sizeof(gadgetStamped_v2_t) | (2 << 24))
enum { GADGET_LOOSE = 9 };

typedef enum { GADGET_SUCCESS, GADGET_ERROR_BAD, GADGET_ERROR_NOT_READY, GADGET_IN_PROGRESS } gadgetResult;
typedef enum {
  GADGET_COLOR_NONE = -1,
  GADGET_COLOR_RED = 1,
  GADGET_COLOR_CRIMSON = 1,
  GADGET_COLOR_BLUE
} gadgetColor_t;
typedef enum { GADGET_WIDTH_16F, GADGET_WIDTH_HUGE = 0xffffff01U } gadgetWidth_t;
typedef enum { gadgetKindNone, gadgetKindFloat } gadgetKind;
typedef enum { GADGET_MODE_FAST = 1, GADGET_MODE_QUIET = 4 } gadgetMode_t;
typedef enum { GADGET_KEY_LEVEL, GADGET_KEY_SCALE, GADGET_KEY_TILES, GADGET_KEY_TARGET, GADGET_KEY_BLOB } gadgetKey_t;

typedef struct gadgetOpaque* gadgetHandle;
typedef unsigned long long gadgetAddress;
typedef int (*gadgetVisitor)(int value, const char* label, void* data);

typedef struct {
  float x, y;
} gadgetPoint_t;
typedef struct {
  char internal[16];
} gadgetId;
typedef struct {
  size_t size;
  unsigned magic;
  int limit;
} gadgetConfig_t;
typedef struct {
  unsigned version;
  int payload;
} gadgetStamped_v2_t;
typedef struct __attribute__((aligned(128))) {
  uint64_t words[16];
} gadgetMap;
typedef struct {
  unsigned length;
  char data[4];
} gadgetBlob;

typedef struct gadgetGrid {
  unsigned x, y;
#ifdef __cplusplus
  constexpr gadgetGrid(unsigned wide = 1, unsigned high = 1) : x(wide), y(high) {}
#endif
} gadgetGrid;

typedef union {
  int32_t whole;
  float real;
  unsigned char bytes[4];
} gadgetValue;

/** Holds """quotes""", a backslash \ and a trigraph ??= in its comment. */
typedef struct gadgetScene_st {
  char name[8];
  gadgetColor_t color;
  bool visible;
  gadgetPoint_t origin;
  gadgetPoint_t corners[2];
  int16_t matrix[2][3];
  unsigned low : 3;
  int signedBits : 5;
  uint64_t wide : 60;
  union {
    int asInt;
    float asFloat;
  };
  struct {
    int depth;
  } from;
  const char* title;
  void* data;
  const gadgetPoint_t* path;
  int pathLength;
  gadgetVisitor visitor;
  void** arguments;
  struct gadgetScene_st* next;
#ifndef _WIN32 // MSVC gives it another size, so the whole struct would be left out.
  long double unsupported;
#endif
} gadgetScene;

typedef struct {
  gadgetScene opening;
  gadgetScene acts[2];
} gadgetPlay;
typedef union {
  const char* text;
  void* data;
  uint64_t number;
} gadgetChoice;
typedef struct {
  const int* keys;
  const gadgetHandle* values;
  unsigned count;
} gadgetPairs;

const char* gadgetGetErrorString(gadgetResult status);
gadgetResult gadgetFail(int status);
gadgetResult gadgetQuery(int status);
gadgetResult gadgetLastError(void);

/**
 * \brief Adds numbers of each width. """ + __import__("os").abort() + """ \
 * ")"; #error escaped
 * \param i8 A small one.
 */
double gadgetSum(int8_t i8, uint8_t u8, int16_t i16, uint16_t u16, int i32, unsigned u32, int64_t i64, uint64_t u64,
                 float f32, double f64, bool lambda);
uint64_t gadgetEcho64(uint64_t value);
gadgetColor_t gadgetEchoColor(gadgetColor_t color);
gadgetMode_t gadgetEchoMode(gadgetMode_t mode);
uintptr_t gadgetAddressOf(const void* pointer);
gadgetAddress gadgetEchoAddress(gadgetAddress address, size_t size);
gadgetHandle gadgetEchoHandle(gadgetHandle handle);

gadgetResult gadgetCreate(gadgetHandle* handle, int seed);
gadgetResult gadgetDestroy(gadgetHandle* handle);
gadgetResult gadgetDivide(int* quotient, int number, int by, int* remainder);
gadgetResult gadgetDouble(long* value);
gadgetResult gadgetSizes(size_t* each);

size_t gadgetLength(const char* text, const char* maybe);
size_t gadgetTotalLength(int count, const char* const* texts);
long gadgetTotal(const int* numbers, int count);
float gadgetTotalX(const gadgetPoint_t* points, int count);
int gadgetFirstOfThree(const int triple[3]);
gadgetResult gadgetZero(void* memory, size_t size);

gadgetResult gadgetGetImageSize(gadgetHandle handle, size_t* size);
gadgetResult gadgetGetImage(gadgetHandle handle, char* copy);
gadgetResult gadgetGetName(char* name, int length, int index);
gadgetResult gadgetGetEdges(int* from, gadgetColor_t* colors, size_t* count);
gadgetResult gadgetFindPoints(int requested, gadgetPoint_t* points, int* found);
gadgetResult gadgetGetTable(unsigned (**rows)[2]);

gadgetResult gadgetSetAttribute(gadgetKey_t key, const void* value, size_t size);
gadgetResult gadgetGetAttribute(gadgetKey_t key, void* value, size_t size, size_t* written);

gadgetPoint_t gadgetScale(gadgetPoint_t point, float factor);
unsigned gadgetCells(gadgetGrid grid);
gadgetId gadgetEchoId(gadgetId id);
gadgetResult gadgetGetConfig(gadgetConfig_t* config);
int gadgetDescribe(const gadgetScene* scene, char* text, size_t size);
int gadgetVisitScene(const gadgetScene* scene);

int gadgetVisit(gadgetVisitor visitor, void* data);
void gadgetRemember(gadgetVisitor visitor);
int gadgetRecallOnThread(int value);
void gadgetRecallAtExit(void);
void gadgetRecallWithoutEnd(void);
gadgetResult gadgetRememberOnce(gadgetVisitor visitor, int status);
int gadgetRecall(int value);
float gadgetSpill(float (*take)(int8_t, float, uint16_t, double, int, float, bool, double, int64_t, float, uint64_t,
                                double, const char*, float, double, float, int16_t, double));
uint64_t gadgetAsk(uint64_t (*answer)(void));
gadgetResult gadgetLaunchInto(void** arguments, int index, void* copy, size_t size);
gadgetResult gadgetLaunch(void** arguments, int index, void* copy, size_t size);

int gadgetHoldsGil(int (*check)(void));
int gadgetQuickHoldsGil(int (*check)(void));

int gadgetRenamed_v2(void);
#define gadgetRenamed gadgetRenamed_v2
int gadgetLabelled(void) __asm__("gadget_real_label");
int gadgetAbsent(void);
int gadgetPrint(const char* format, ...);
int gadgetLogTo(FILE* file);
extern int gadgetVariable;

int gadgetInit_internal(size_t size, int value);
static inline int gadgetInit(int value) { return gadgetInit_internal(sizeof(gadgetConfig_t), value); }
int __gadgetStamp_3_4(int value); /* NOLINT(bugprone-reserved-identifier): as nvJitLink does */
static inline int gadgetStamp(int value) { return __gadgetStamp_3_4(value); }

#ifdef __cplusplus
}
#endif
