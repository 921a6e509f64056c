void kitCount(int* onHost, int* onDevice);
