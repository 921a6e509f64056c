/* The header that the tests edit. */
#define ALPHA_VALUE 1
int alphaAdd(int a, int b);
