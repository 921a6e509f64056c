#include "included/base.h"
#include "included/extra.h"

int kitOwn(void);
