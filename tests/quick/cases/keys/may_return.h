void kitMeasure(int* length, int index);
