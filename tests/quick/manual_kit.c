// The library behind docs/rules.md. Its header is that page's C blocks, so the types are repeated here in short.

#include <stddef.h>
#include <string.h>

// NOLINTBEGIN(misc-unused-parameters): each function does just enough for its example

enum { ok, not_ready, not_found };

static short level;

void kitCountA(int* count) { *count = 3; }
void kitCountB(int* count) { *count = 3; }
int kitVersion(void) { return 2; }

void kitDivide(int number, int by, int* quotient, int* remainder) {
  *quotient = number / by;
  *remainder = number % by;
}

void kitMeasure(const char* text, int* length) { *length = (int)strlen(text); }
void kitDouble(long* value) { *value *= 2; }
double kitHalf(const double* value) { return *value / 2; }
void kitSquare(const float* x, float* result) { *result = *x * *x; }

void kitGetSizes(long* sizes) {
  for (int i = 0; i < 16; ++i) {
    sizes[i] = 100 + i;
  }
}

void kitCreate(size_t* handle) { *handle = 4096; }

int kitSum(const int* items, int count) {
  int sum = 0;
  for (int i = 0; i < count; ++i) {
    sum += items[i];
  }
  return sum;
}

void kitScale(float* x, int n, float by) {
  for (int i = 0; i < n; ++i) {
    x[i] *= by;
  }
}

float kitTrace(const float* a, int n, int lda) {
  float sum = 0;
  for (int i = 0; i < n; ++i) {
    sum += a[i * lda + i];
  }
  return sum;
}

void kitGetMode(void* handle, int* mode) { *mode = 0; }
void kitLogTo(void* handle, char* log) {}
void kitDestroy(void* handle) {}

// The page shows only calls to these that are refused.
void kitSort(void* keys, int n) {}
void kitUpload(void* handle, float* to, const float* factor) {}
void kitClear(unsigned long long to) {}

static void copy(void* to, const void* from, size_t size) {
  for (size_t i = 0; i < size; ++i) {
    ((char*)to)[i] = ((const char*)from)[i];
  }
}

void kitGetImageSize(int index, size_t* size) { *size = 6; }
void kitGetImage(int index, char* image) { copy(image, "GIF89a", 6); }
void kitGetName(char* name, int size) { copy(name, "kit", 4); }
void kitGetPorts(int* ports) { copy(ports, (int[]){80, 443, -1, -1}, 4 * sizeof(int)); }

void kitGetEdges(int* edges, size_t* count) {
  *count = 2;
  if (edges) {
    copy(edges, (int[]){10, 20}, 2 * sizeof(int));
  }
}

void kitFind(int most, int* found, int* written) {
  *found = 7;
  *written = 1;
}

void kitGetTable(unsigned (**rows)[2]) {
  static unsigned table[3][2] = {{1, 2}, {3, 4}, {5, 6}};
  *rows = table;
}

void kitSetOption(int key, const void* value, size_t size) { level = *(const short*)value; }

void kitGetOption(int key, void* value, int count, int* written) {
  *(short*)value = level;
  *written = 1;
}

int kitApply(int (*function)(int), int value) { return function(value); }
float kitLaunch(void** arguments) { return (float)*(int*)arguments[0] * *(float*)arguments[1]; }
long kitEnqueue(float* x, void* stream) { return (long)stream; }
int kitOpen(const char* path, const char* mode) { return mode == NULL; }
int kitAdd(int a, int b) { return a + b; }

const char* kitExplain(int status) { return status == not_found ? "there is no such thing" : "wait"; }
int kitRemove(int id) { return id == 1 ? ok : not_found; }
int kitLastStatus(void) { return not_found; }
long kitRead(int size) { return size > 0 ? size : -not_found; }

int kitPoll(int* percent) {
  *percent = 50;
  return not_ready;
}

int kitRunV2(int n) { return n; }
int kitReset(void) { return 0; }

// NOLINTEND(misc-unused-parameters)
