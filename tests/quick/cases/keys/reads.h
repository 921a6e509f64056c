void kitScale(const float* factor);
