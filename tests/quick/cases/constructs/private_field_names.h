typedef struct {
  int _size, _owner, _address, _fields, _pad;
} kitOdd;
typedef struct {
  kitOdd inner;
} kitOuter;
