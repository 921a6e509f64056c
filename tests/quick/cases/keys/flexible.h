typedef struct {
  short length;
  short items[1];
} kitList;
