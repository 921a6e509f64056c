class kitCounter {
public:
  int step;

protected:
  int total;

private:
  struct Cache {
    int hits;
  } cache;
  union {
    int whole;
    float real;
  };
};

extern "C" int kitAdvance(kitCounter* counter);
