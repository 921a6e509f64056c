int kitVersion(void);
int kitWait(void);
