/* A small library that really reads and writes the memory that it is given. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
  float x, y;
} algebraComplex;
// NOLINTBEGIN(bugprone-reserved-identifier): the tool knows CUDA's narrow floats by these names
typedef struct {
  uint16_t bits;
} __half;
typedef struct {
  uint16_t bits;
} __nv_bfloat16;
// NOLINTEND(bugprone-reserved-identifier)

typedef struct algebraContext* algebraHandle;

size_t algebraAddressOf(const void* memory);
size_t algebraAddressOfFloats(const float* x);
size_t algebraAddressOfHalves(const __half* x);
size_t algebraAddressOfBrainFloats(const __nv_bfloat16* x);
size_t algebraAddressOfIntegers(const int* x);
size_t algebraAddressOfComplex(const algebraComplex* x);
size_t algebraAddressOnDevice(const float* x);
size_t algebraHandleValue(algebraHandle handle);
size_t algebraLength(const char* text);
void algebraStorePointer(void** target, size_t value);
size_t algebraLaunch(void** arguments);

void algebraCopy(void* to, const void* from, size_t size);
void algebraAxpy(int n, const float* alpha, const float* x, int incx, float* y, int incy);
void algebraDot(int n, const float* x, int incx, const float* y, int incy, float* result);
void algebraScaleComplex(const algebraComplex* alpha, const algebraComplex* x, algebraComplex* result);
void algebraCopyNumber(const void* from, void* to, int type, size_t size);
/* Adds 1 to each element of `count` matrices, which are stored by columns. */
void algebraMark(float* matrices, int rows, int columns, int leading, int count, long stride);

/* Doubles each value. */
void algebraDouble(int count, size_t* values);
/* Says how much room it was given, and asks for 64 bytes. */
size_t algebraEstimate(size_t* size, void* workspace);
/* Writes up to three numbers, and their count. */
void algebraList(int* numbers, int* count);
/* Returns -1, with errno set to `error`. */
long algebraFail(int error);

typedef struct {
  int id;
} algebraMethod;
typedef struct {
  algebraMethod method;
  float cost;
} algebraChoice;
typedef union {
  double unused;
  algebraChoice choice;
} algebraAnswer;
int algebraSumIds(const algebraMethod* methods, int count);

/* The library was built from a newer header than this one. */
typedef struct {
  int calls;
#ifdef ALGEBRA_LIBRARY
  char more[112];
#endif
} algebraStatistics;
void algebraGetStatistics(algebraStatistics* statistics);
void algebraListStatistics(algebraStatistics* statistics, int count);

/* A job keeps both pointers, and writes through them when it is run. */
typedef struct algebraJob* algebraJob_t;
void algebraCreateJob(int count, void** options, int* outcome, algebraJob_t* job);
void algebraRunJob(algebraJob_t job);
void algebraDestroyJob(algebraJob_t job);

#ifdef __cplusplus
}
#endif
