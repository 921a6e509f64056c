void kitOpen(const char* path, const char* mode);
