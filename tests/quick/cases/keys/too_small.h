enum kitStatus { KIT_SUCCESS, KIT_NEEDS_ROOM };
enum kitStatus kitGetProcesses(unsigned* count, int* processes);
