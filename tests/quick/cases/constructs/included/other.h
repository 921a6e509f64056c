/* Another library's header, which is not bound. */
typedef long otherTime;
typedef struct otherStream_st* otherStream;
typedef int otherUnused;
