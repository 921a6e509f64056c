void kitRead(int* value);
