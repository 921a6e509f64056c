#ifdef __cplusplus
extern "C" {
#endif

int kitStart();
int kitRun(int steps);
int kitRun(int steps);

#ifdef __cplusplus
int kitWait(int seconds = 1);
}
inline int kitRun(double steps) { return kitRun(int(steps)); }
int kitOnlyInCxx(int& value);
#endif
