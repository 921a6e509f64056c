void kitSum(const int* counted, int count, const int* pair, const int* unchecked);
