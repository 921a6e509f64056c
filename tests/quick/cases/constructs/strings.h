const char* kitGreet(const char* name);
int kitCount(const char* const* words);
