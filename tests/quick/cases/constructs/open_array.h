typedef struct {
  int length;
  short items[];
} kitList;
