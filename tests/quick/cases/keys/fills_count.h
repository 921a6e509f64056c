#include <stddef.h>

void kitGetEdges(int* edges, size_t* count);
void kitGetName(char* name, int length);
void kitFind(int requested, int* found, int* written);
void kitGetSides(int* count, int* sides);
