typedef unsigned kitSlot;

int kitJoin(const char* const* names, kitSlot* slot);
