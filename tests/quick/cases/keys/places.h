typedef struct kitContext* kitHandle;
enum kitMode { KIT_ON_HOST, KIT_ON_DEVICE };
void kitGetMode(kitHandle handle, enum kitMode* mode);
void kitUpload(kitHandle handle, float* to, const float* from, const float* factor);
