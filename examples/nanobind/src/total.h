#pragma once

#include <cstddef>

/// Adds up device memory, and waits for the result. Throws std::runtime_error if CUDA fails.
float total_on_device(const float* values, size_t count);
