typedef struct {
  int kept;
  long double wide;
} kitMixed;

int kitPrint(const char* format, ...);
long double kitPrecise(long double value);
extern long double kitVariable;
