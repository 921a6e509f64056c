int kitGetNvLinkState(void);
int kitCopy2DAsync(void);
