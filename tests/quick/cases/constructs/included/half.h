/* A class from a header that is not bound, as __half is. */
class kitHalf {
  unsigned short bits;

public:
  kitHalf(float value);
};
