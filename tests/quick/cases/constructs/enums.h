typedef enum { KIT_COLOR_NONE = -1, KIT_COLOR_RED = 1, KIT_COLOR_CRIMSON = 1 } kitColor_t;
typedef enum { KIT_WIDTH_16F, KIT_WIDTH_HUGE = 0xffffff01U } kitWidth_t;
enum kitKind { kitKindNone, kitKindFloat };
enum { KIT_LOOSE = 9 };

kitColor_t kitPaint(kitWidth_t width, enum kitKind kind);
