typedef int (*kitVisitor)(int value, const char* label);

typedef struct {
  kitVisitor visitor;
} kitHooks;

void kitVisit(kitVisitor visitor);
void kitAtExit(void (*handler)(void* data));
