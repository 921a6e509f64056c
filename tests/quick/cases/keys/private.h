int kitRun(void);
