enum kitState { KIT_FAST, KIT_SLOW, KIT_UNKNOWN = 32 };
void kitGetStates(enum kitState* states, int size);
