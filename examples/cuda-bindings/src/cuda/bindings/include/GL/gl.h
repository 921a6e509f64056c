#include "../graphics_types.h"
