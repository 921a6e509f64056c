#pragma once

/// The queries that one block of threads takes.
inline constexpr int tile_size = 64;

int tiles_for(int length);
