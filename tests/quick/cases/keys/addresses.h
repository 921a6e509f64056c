typedef unsigned long long kitAddress;

void kitFree(kitAddress address);
