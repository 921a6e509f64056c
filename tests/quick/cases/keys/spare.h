void kitSizes(long* each);
