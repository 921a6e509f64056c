typedef int kitSlot;
typedef void* kitToken;

void kitUse(kitSlot slot, kitToken token);
