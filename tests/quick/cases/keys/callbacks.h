void kitWatch(void (*during)(void), void (*later)(void), void (*always)(void));
