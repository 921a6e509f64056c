int kitDivide(int number, int by, int* quotient, int* remainder);
