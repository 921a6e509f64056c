typedef int kitBase;
int kitFromBase(void);
