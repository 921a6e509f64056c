typedef unsigned long long kitAddress;
void kitClear(kitAddress to, kitAddress from);
