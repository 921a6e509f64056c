typedef struct {
  float x, y;
} kitPoint;

typedef struct kitScene {
  char name[8];
  short matrix[2][3];
  kitPoint corners[2];
  const char* title;
  struct kitScene* next;
} kitScene;
