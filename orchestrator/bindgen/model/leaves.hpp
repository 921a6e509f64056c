#pragma once

#include "bindgen/model/declarations.hpp"

#include <optional>

/// A struct as calling conventions see it: the numbers and pointers in it, at any depth.
namespace orchestrate::model {

struct Leaf {
  int64_t offset = 0;
  int64_t size = 0;
  bool is_floating = false;
};

/// No convention passes a larger struct in registers.
inline constexpr int64_t largest_struct_in_registers = 32;

/// Empty for a struct that is larger than that. Nothing if it has a part that is misaligned or of an unknown kind.
std::optional<std::vector<Leaf>> leaves_of(const c::Type& record, const c::Declarations& declarations);

} // namespace orchestrate::model
