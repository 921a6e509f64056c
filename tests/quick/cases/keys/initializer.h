typedef struct {
  unsigned size;
  int limit;
} kitConfig;

#define KIT_CONFIG_INIT {sizeof(kitConfig), -1}
