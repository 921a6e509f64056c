typedef struct kitContext* kitHandle_t;

kitHandle_t kitParent(kitHandle_t handle);
