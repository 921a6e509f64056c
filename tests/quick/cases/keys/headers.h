/* This needs base.h before it, and does not include it. */
int kitUse(kitBase base);
