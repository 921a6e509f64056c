#include "included/other.h"

typedef unsigned kitCount;
typedef struct kitBox_st {
  kitCount items;
} kitBox_v1;
typedef kitBox_v1 kitBox;

otherTime kitAge(otherStream stream, kitBox box);
