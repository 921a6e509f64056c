typedef struct kitGrid {
  unsigned x, y;
#ifdef __cplusplus
  constexpr kitGrid(unsigned wide = 1, unsigned high = 1) : x(wide), y(high) {}
#endif
} kitGrid;
