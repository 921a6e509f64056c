// Flattens a small struct.

#include "bindgen/model/leaves.hpp"

namespace orchestrate::model {
namespace {

bool add_leaves(const c::Type& type, int64_t offset, const c::Declarations& declarations, std::vector<Leaf>& leaves) {
  if (type.is_array()) {
    for (int64_t i = 0; i < type.length && type.inner->size > 0; ++i) {
      if (!add_leaves(*type.inner, offset + i * type.inner->size, declarations, leaves)) {
        return false;
      }
    }
    return true;
  }
  if (!type.is_record()) {
    leaves.push_back({.offset = offset, .size = type.size, .is_floating = type.is_floating()});
    return type.kind != c::Type::Kind::other && offset % type.size == 0;
  }
  const c::Record& record = *std::ranges::find(declarations.records, type.name, &c::Record::name);
  return record.is_plain && std::ranges::all_of(record.fields, [&](const c::Field& field) {
           const int64_t start = offset + field.offset_bits / 8;
           if (field.width_bits > 0) {
             leaves.push_back({.offset = start, .size = (field.offset_bits % 8 + field.width_bits + 7) / 8});
           }
           return field.width_bits > 0 || add_leaves(*field.type, start, declarations, leaves);
         });
}

} // namespace

std::optional<std::vector<Leaf>> leaves_of(const c::Type& record, const c::Declarations& declarations) {
  std::vector<Leaf> leaves;
  if (record.size <= largest_struct_in_registers && !add_leaves(record, 0, declarations, leaves)) {
    return std::nullopt;
  }
  return leaves;
}

} // namespace orchestrate::model
