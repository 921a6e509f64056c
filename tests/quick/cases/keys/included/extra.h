int kitFromExtra(void);
