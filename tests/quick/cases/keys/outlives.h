typedef struct kitContext* kitHandle;
void kitCreateLater(kitHandle* handle);
void kitLogTo(kitHandle handle, char* log);
void kitDestroy(kitHandle handle);
