typedef enum { KIT_LAYOUT_ROW_MAJOR, KIT_LAYOUT_ROW_PADDED } kitLayout;
