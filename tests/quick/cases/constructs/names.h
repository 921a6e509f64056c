int kitSgemmBatched(int lambda, int rowCount, int);
int kitGetPTXSize(void);
int kitExecC2C(void);
int kitImport(int include);

struct kitStat {
  int from;
};
int kitStat(struct kitStat* result);
