// Restates C types in C++. What decides a small struct's registers is which of its words hold floats alone.

#include "bindgen/emit/restated.hpp"

#include "bindgen/model/leaves.hpp"

#include <fmt/core.h>

namespace orchestrate::emit {
namespace {

constexpr int64_t word_size = 8;

/// The member for the bytes from `start`, up to a word. A word of padding alone has none.
std::string restated_word(const std::vector<model::Leaf>& leaves, int64_t start, int64_t size) {
  bool has_integer = false;
  int64_t widest_float = 0;
  for (const model::Leaf& leaf : leaves) {
    if (leaf.offset < start + size && start < leaf.offset + leaf.size) {
      has_integer = has_integer || !leaf.is_floating;
      widest_float = std::max(widest_float, leaf.is_floating ? leaf.size : 0);
    }
  }
  if (has_integer) {
    return fmt::format(" char at_{}[{}];", start, size);
  }
  if (widest_float == 0) {
    return "";
  }
  return fmt::format(" {} at_{}[{}];", widest_float == word_size ? "double" : "float", start, size / widest_float);
}

std::string restated_record(const c::Type& type, const c::Declarations& declarations) {
  const c::Record& record = *std::ranges::find(declarations.records, type.name, &c::Record::name);
  const std::vector<model::Leaf> leaves = model::leaves_of(type, declarations).value_or(std::vector<model::Leaf>());
  const bool is_all_floats = !leaves.empty() && std::ranges::all_of(leaves, &model::Leaf::is_floating);
  std::string members;
  if (type.size <= 2 * word_size || (is_all_floats && record.alignment <= word_size)) {
    for (int64_t start = 0; start < type.size; start += word_size) {
      members += restated_word(leaves, start, std::min(word_size, type.size - start));
    }
  } else {
    members = fmt::format(" char bytes[{}];", type.size);
  }
  return fmt::format("struct __attribute__((packed, aligned({}))) {{{} }}", record.alignment, members);
}

} // namespace

std::string restated_type(const c::Type& type, const c::Declarations& declarations) {
  switch (type.kind) {
  case c::Type::Kind::void_:
  case c::Type::Kind::floating: return type.name;
  case c::Type::Kind::record: return restated_record(type, declarations);
  default: return fmt::format("__{}INT{}_TYPE__", type.is_signed ? "" : "U", 8 * type.size);
  }
}

} // namespace orchestrate::emit
