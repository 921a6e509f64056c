/* The library behind gadget.h. Each function does just enough to show what it was passed. */
#include "gadget.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char image[] = {'a', 0, 'b', (char)0xff, 0};
static unsigned char attributes[5][16];
static size_t attribute_sizes[5];
static gadgetVisitor remembered;

const char* gadgetGetErrorString(gadgetResult status) { return status == GADGET_ERROR_BAD ? "it went badly" : NULL; }
gadgetResult gadgetFail(int status) { return (gadgetResult)status; }
gadgetResult gadgetQuery(int status) { return (gadgetResult)status; }
gadgetResult gadgetLastError(void) { return GADGET_ERROR_BAD; }

double gadgetSum(int8_t i8, uint8_t u8, int16_t i16, uint16_t u16, int i32, unsigned u32, int64_t i64, uint64_t u64,
                 float f32, double f64, bool lambda) {
  return (double)i8 + u8 + i16 + u16 + i32 + u32 + (double)i64 + (double)u64 + f32 + f64 + lambda;
}
uint64_t gadgetEcho64(uint64_t value) { return value; }
gadgetColor_t gadgetEchoColor(gadgetColor_t color) { return color; }
gadgetMode_t gadgetEchoMode(gadgetMode_t mode) { return mode; }
uintptr_t gadgetAddressOf(const void* pointer) { return (uintptr_t)pointer; }
gadgetAddress gadgetEchoAddress(gadgetAddress address, size_t size) { return address + size; }
gadgetHandle gadgetEchoHandle(gadgetHandle handle) { return handle; }

gadgetResult gadgetCreate(gadgetHandle* handle, int seed) {
  *handle = (gadgetHandle)(intptr_t)seed;
  return GADGET_SUCCESS;
}
gadgetResult gadgetDestroy(gadgetHandle* handle) {
  return *handle == (gadgetHandle)7 ? GADGET_SUCCESS : GADGET_ERROR_BAD;
}
gadgetResult gadgetDivide(int* quotient, int number, int by, int* remainder) {
  *quotient = number / by;
  *remainder = number % by;
  return GADGET_SUCCESS;
}
gadgetResult gadgetDouble(long* value) {
  *value *= 2;
  return GADGET_SUCCESS;
}
gadgetResult gadgetSizes(size_t* each) {
  for (size_t i = 0; i < 16; ++i) {
    each[i] = 100 + i;
  }
  return GADGET_SUCCESS;
}

size_t gadgetLength(const char* text, const char* maybe) { return strlen(text) + (maybe ? strlen(maybe) : 0); }
size_t gadgetTotalLength(int count, const char* const* texts) {
  return count ? strlen(*texts) + gadgetTotalLength(count - 1, texts + 1) : 0;
}
long gadgetTotal(const int* numbers, int count) { return count ? *numbers + gadgetTotal(numbers + 1, count - 1) : 0; }
float gadgetTotalX(const gadgetPoint_t* points, int count) {
  return count ? points->x + gadgetTotalX(points + 1, count - 1) : 0;
}
int gadgetFirstOfThree(const int triple[3]) { return triple[0]; }
gadgetResult gadgetZero(void* memory, size_t size) {
  memset(memory, 0, size);
  return GADGET_SUCCESS;
}

gadgetResult gadgetGetImageSize(gadgetHandle handle, size_t* size) {
  *size = sizeof image;
  return handle ? GADGET_SUCCESS : GADGET_ERROR_BAD;
}
gadgetResult gadgetGetImage(gadgetHandle handle, char* copy) {
  memcpy(copy, image, sizeof image);
  return handle ? GADGET_SUCCESS : GADGET_ERROR_BAD;
}
gadgetResult gadgetGetName(char* name, int length, int index) {
  snprintf(name, length, "gadget %d", index);
  return GADGET_SUCCESS;
}
gadgetResult gadgetGetEdges(int* from, gadgetColor_t* colors, size_t* count) {
  *count = from && *count < 3 ? *count : 3;
  for (size_t i = 0; from && i < *count; ++i) {
    from[i] = 10 * (int)i;
    colors[i] = (gadgetColor_t)(i + 1);
  }
  return from ? GADGET_SUCCESS : GADGET_ERROR_BAD;
}
gadgetResult gadgetFindPoints(int requested, gadgetPoint_t* points, int* found) {
  for (*found = 0; *found < requested && *found < 2; ++*found) {
    points[*found].x = (float)*found + 1;
  }
  return GADGET_SUCCESS;
}
gadgetResult gadgetGetTable(unsigned (**rows)[2]) {
  static unsigned table[3][2] = {{1, 2}, {3, 4}, {5, 6}};
  *rows = table;
  return GADGET_SUCCESS;
}

gadgetResult gadgetSetAttribute(gadgetKey_t key, const void* value, size_t size) {
  memcpy(attributes[key], value, attribute_sizes[key] = size);
  return GADGET_SUCCESS;
}
gadgetResult gadgetGetAttribute(gadgetKey_t key, void* value, size_t size, size_t* written) {
  *written = attribute_sizes[key];
  if (value && size == *written) {
    memcpy(value, attributes[key], size);
  }
  return !value || size == *written ? GADGET_SUCCESS : GADGET_ERROR_BAD;
}

gadgetPoint_t gadgetScale(gadgetPoint_t point, float factor) {
  return (gadgetPoint_t){point.x * factor, point.y * factor};
}
unsigned gadgetCells(gadgetGrid grid) { return grid.x * grid.y; }
gadgetId gadgetEchoId(gadgetId id) { return id; }
gadgetResult gadgetGetConfig(gadgetConfig_t* config) {
  config->limit += 6;
  return config->magic == 0xcafe ? GADGET_SUCCESS : GADGET_ERROR_BAD;
}
int gadgetDescribe(const gadgetScene* scene, char* text, size_t size) {
  return snprintf(text, size, "%s %d %g %g %d %u %d %llu %d %d %s %g", scene->name, scene->color, scene->origin.y,
                  scene->corners[1].x, scene->matrix[1][2], scene->low, scene->signedBits,
                  (unsigned long long)scene->wide, scene->asInt, scene->from.depth, scene->title,
                  gadgetTotalX(scene->path, scene->pathLength));
}
int gadgetVisitScene(const gadgetScene* scene) {
  return scene->visitor(*(int*)scene->arguments[1], scene->title, scene->data);
}

int gadgetVisit(gadgetVisitor visitor, void* data) { return visitor ? visitor(20, "label", data) : -1; }
void gadgetRemember(gadgetVisitor visitor) { remembered = visitor; }
static void* recall(void* value) {
  *(int*)value = remembered(*(int*)value, NULL, NULL);
  return NULL;
}
int gadgetRecallOnThread(int value) {
  pthread_t thread = 0;
  pthread_create(&thread, NULL, recall, &value);
  pthread_join(thread, NULL);
  return value;
}
static void recall_and_print(void) {
#ifdef _WIN32
  // No thread can start while a DLL's exit handlers run.
  printf("%d %d\n", gadgetRecall(1), gadgetRecall(1));
#else
  printf("%d %d\n", gadgetRecall(1), gadgetRecallOnThread(1));
#endif
}
void gadgetRecallAtExit(void) { atexit(recall_and_print); }

static pthread_mutex_t in_callback = PTHREAD_MUTEX_INITIALIZER;
static void* recall_without_end(void* unused) {
  for (;;) {
    pthread_mutex_lock(&in_callback);
    gadgetRecall(1);
    pthread_mutex_unlock(&in_callback);
    usleep(100);
  }
  return unused;
}
/* Hangs if the thread was stopped within a callback. */
static void wait_for_callback(void) {
  pthread_mutex_lock(&in_callback);
  puts("idle");
}
void gadgetRecallWithoutEnd(void) {
  pthread_t thread = 0;
  pthread_create(&thread, NULL, recall_without_end, NULL);
  atexit(wait_for_callback);
}
gadgetResult gadgetRememberOnce(gadgetVisitor visitor, int status) {
  remembered = visitor;
  return (gadgetResult)status;
}
int gadgetRecall(int value) { return remembered(value, NULL, NULL); }
float gadgetSpill(float (*take)(int8_t, float, uint16_t, double, int, float, bool, double, int64_t, float, uint64_t,
                                double, const char*, float, double, float, int16_t, double)) {
  return take(-1, 2.5F, 65535, 4.5, -5, 6.5F, true, 8.5, INT64_MIN, 10.5F, UINT64_MAX, 12.5, "text", 14.5F, 15.5, 16.5F,
              -17, 18.5);
}
uint64_t gadgetAsk(uint64_t (*answer)(void)) { return answer(); }
gadgetResult gadgetLaunch(void** arguments, int index, void* copy, size_t size) {
  memcpy(copy, arguments[index], size);
  return GADGET_SUCCESS;
}

gadgetResult gadgetLaunchInto(void** arguments, int index, void* copy, size_t size) {
  return gadgetLaunch(arguments, index, copy, size);
}

int gadgetHoldsGil(int (*check)(void)) { return check(); }
int gadgetQuickHoldsGil(int (*check)(void)) { return check(); }

int gadgetRenamed_v2(void) { return 2; }
#undef gadgetRenamed
int gadgetRenamed(void) { return 1; }
int gadgetLabelled(void) { return 5; }
int gadgetLogTo(FILE* file) { return file != NULL; }
int gadgetInit_internal(size_t size, int value) { return (int)size + value; }
/* An older release than the header's. */
int __gadgetStamp_3_0(int value) { return value + 1; } /* NOLINT(bugprone-reserved-identifier) */
