#include <stddef.h>

typedef struct kitContext* kitHandle;
typedef enum { KIT_OFF, KIT_ON } kitState;
typedef struct {
  int limit;
} kitConfig;

void kitOpen(kitHandle* handle, kitState* state, size_t* size, double* number, const char** text);
void kitGetConfig(kitConfig* config);
void kitApplyConfig(kitConfig* config);
