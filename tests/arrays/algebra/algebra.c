#define ALGEBRA_LIBRARY
#include "algebra.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

size_t algebraAddressOf(const void* memory) { return (size_t)memory; }
size_t algebraAddressOfFloats(const float* x) { return (size_t)x; }
size_t algebraAddressOfHalves(const __half* x) { return (size_t)x; }
size_t algebraAddressOfBrainFloats(const __nv_bfloat16* x) { return (size_t)x; }
size_t algebraAddressOfIntegers(const int* x) { return (size_t)x; }
size_t algebraAddressOfComplex(const algebraComplex* x) { return (size_t)x; }
size_t algebraAddressOnDevice(const float* x) { return (size_t)x; }
size_t algebraHandleValue(algebraHandle handle) { return (size_t)handle; }
size_t algebraLength(const char* text) { return strlen(text); }
void algebraStorePointer(void** target, size_t value) { memcpy((void*)target, &value, sizeof value); }
size_t algebraLaunch(void** arguments) { return *(size_t*)arguments[0]; }

void algebraCopy(void* to, const void* from, size_t size) {
  if (size > 0) {
    memmove(to, from, size);
  }
}

/* As in BLAS, a negative increment starts at the far end. */
static long position(int i, int n, int increment) { return (long)(increment < 0 ? i - (n - 1) : i) * increment; }

void algebraAxpy(int n, const float* alpha, const float* x, int incx, float* y, int incy) {
  for (int i = 0; i < n; ++i) {
    y[position(i, n, incy)] += *alpha * x[position(i, n, incx)];
  }
}

void algebraDot(int n, const float* x, int incx, const float* y, int incy, float* result) {
  float sum = 0;
  for (int i = 0; i < n; ++i) {
    sum += x[position(i, n, incx)] * y[position(i, n, incy)];
  }
  *result = sum;
}

void algebraScaleComplex(const algebraComplex* alpha, const algebraComplex* x, algebraComplex* result) {
  const algebraComplex product = {alpha->x * x->x - alpha->y * x->y, alpha->x * x->y + alpha->y * x->x};
  *result = product;
}

void algebraCopyNumber(const void* from, void* to, int type, size_t size) {
  (void)type;
  memcpy(to, from, size);
}

void algebraMark(float* matrices, int rows, int columns, int leading, int count, long stride) {
  for (long k = 0; k < count; ++k) {
    for (long j = 0; j < columns; ++j) {
      for (long i = 0; i < rows; ++i) {
        matrices[k * stride + j * leading + i] += 1;
      }
    }
  }
}

void algebraDouble(int count, size_t* values) {
  for (int i = 0; i < count; ++i) {
    values[i] *= 2;
  }
}

size_t algebraEstimate(size_t* size, void* workspace) {
  const size_t given = *size;
  if (workspace) {
    memset(workspace, 1, given);
  }
  *size = 64;
  return given;
}

void algebraList(int* numbers, int* count) {
  if (!numbers || *count > 3) {
    *count = 3;
  }
  for (int i = 0; numbers && i < *count; ++i) {
    numbers[i] = 10 + i;
  }
}

long algebraFail(int error) {
  errno = error;
  return -1;
}

int algebraSumIds(const algebraMethod* methods, int count) {
  int sum = 0;
  for (int i = 0; i < count; ++i) {
    sum += methods[i].id;
  }
  return sum;
}

void algebraGetStatistics(algebraStatistics* statistics) { memset(statistics, 1, sizeof *statistics); }
void algebraListStatistics(algebraStatistics* statistics, int count) {
  memset(statistics, 1, count * sizeof *statistics);
}

struct algebraJob {
  void** options;
  int* outcome;
};

void algebraCreateJob(int count, void** options, int* outcome, algebraJob_t* job) {
  (void)count;
  *job = malloc(sizeof **job);
  (*job)->options = options;
  (*job)->outcome = outcome;
}

/* The first option is a log, and the second gets its length. */
void algebraRunJob(algebraJob_t job) {
  const size_t length = sizeof "done";
  memcpy(job->options[0], "done", length);
  memcpy((void*)&job->options[1], &length, sizeof length);
  *job->outcome = 42;
}

void algebraDestroyJob(algebraJob_t job) { free(job); }
