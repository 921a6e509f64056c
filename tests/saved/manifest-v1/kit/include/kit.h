/* Something for each rule of the manifest to fit. api.json was saved from this text, so leave it as it is. */
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define KIT_MAX_MAJOR KIT_MAJOR
#define KIT_MAX_RATIO 0.5
#define KIT_MAX_NAME "kit"
#define KIT_CONFIG_INIT {-1}

typedef enum { KIT_DONE, KIT_BUSY, KIT_BROKEN } kitCode;
typedef enum { KIT_MODE_FAST = 1, KIT_MODE_QUIET = 4 } kitMode;
typedef enum { KIT_KEY_LEVEL, KIT_KEY_TILES } kitKey;
typedef int kitSlot;
typedef unsigned long long kitAddress;
typedef struct kitContext* kitHandle;

typedef struct {
  kitCode code;
} kitOutcome;
typedef struct {
  int n;
} kitConfig;
typedef kitConfig kitOptions;
typedef struct {
  unsigned length : 24;
  char data[4];
} kitBlob;
typedef struct {
  unsigned version;
  const int* sizes;
  int rank;
  void** arguments;
  kitConfig config;
  union {
    kitMode mode;
    float weight;
  };
} kitNode;

const char* kitExplain(kitCode code);
int kitLookUp(const char* symbol, void** function, int version, unsigned long flags, void* status);

#ifdef KIT_PER_THREAD
#define kitCopy kitCopy_v2_ptds
#else
#define kitCopy kitCopy_v2
#endif
kitOutcome kitCopy(kitAddress address, size_t n);
typedef kitOutcome (*PFN_kitCopy_v3020)(kitAddress address, size_t n);

kitOutcome kitOld(void);
kitOutcome kitOpenNvLink(kitHandle* handle, kitSlot slot);
kitOutcome kitGetConfig(kitConfig* config);
kitOutcome kitPoll(int* done, int* total);
kitOutcome kitStep(long* position, const long* by, int* onDevice);
kitOutcome kitLoad(const char* path, const int* sizes, int count);
int kitGetLogSize(size_t* size);
kitOutcome kitGetLog(char* log);
kitOutcome kitFind(int requested, int* found, int* written);
kitOutcome kitGetTable(unsigned (**rows)[2]);
kitOutcome kitSetOption(kitKey key, const void* value, size_t size);
kitOutcome kitGetOption(kitKey key, void* value, int count, int* written);
kitOutcome kitLaunch(kitNode node, void** arguments, void (*finished)(void* data));
static inline kitOutcome kitLoadNothing(void) { return kitLoad("", NULL, 0); }

#ifdef __cplusplus
}
#endif
