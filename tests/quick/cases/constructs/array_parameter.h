int kitVolume(const int sides[3]);
