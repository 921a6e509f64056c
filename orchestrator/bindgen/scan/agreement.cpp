// Compares what a header declares to C++ with what it declares to C.

#include "bindgen/scan/agreement.hpp"

#include <map>

namespace orchestrate {
namespace {

bool agree(const c::Record& in_cxx, const c::Record& in_c) {
  // Only an incomplete type has no alignment.
  if (in_cxx.alignment == 0 || in_c.alignment == 0) {
    return true;
  }
  const auto has_moved = [&](const c::Field& field) {
    const auto same = std::ranges::find(in_c.fields, field.name, &c::Field::name);
    return field.is_public && same != in_c.fields.end() &&
           (same->offset_bits != field.offset_bits || same->type->size != field.type->size);
  };
  return in_cxx.size == in_c.size && in_cxx.alignment == in_c.alignment &&
         std::ranges::none_of(in_cxx.fields, has_moved);
}

bool agree(const c::Enum& in_cxx, const c::Enum& in_c) {
  return std::ranges::all_of(in_cxx.members, [&](const c::Enumerator& member) {
    const auto same = std::ranges::find(in_c.members, member.name, &c::Enumerator::name);
    return same == in_c.members.end() || same->value == member.value;
  });
}

bool agree(const c::Constant& in_cxx, const c::Constant& in_c) {
  return in_cxx.kind == c::Constant::Value::none || in_c.kind == c::Constant::Value::none || in_cxx.value == in_c.value;
}

template <typename Item> void compare_by_name(std::vector<Item>& in_cxx, const std::vector<Item>& in_c) {
  std::multimap<std::pair<std::string_view, int>, const Item*> by_place;
  std::map<std::string_view, const Item*> by_name;
  for (const Item& item : in_c) {
    by_place.emplace(std::pair<std::string_view, int>(item.file, item.line), &item);
    by_name[item.name] = &item;
  }
  for (Item& item : in_cxx) {
    const Item* same = nullptr;
    // The scanner numbers the types that have no name, and not alike in both languages.
    if (item.name.starts_with("unnamed_")) {
      const auto found = by_place.find({item.file, item.line});
      same = by_place.count({item.file, item.line}) == 1 ? found->second : nullptr;
    } else if (const auto found = by_name.find(item.name); found != by_name.end()) {
      same = found->second;
    }
    if (same && item.problem.empty() && same->problem.empty() && !agree(item, *same)) {
      item.problem = "it is not the same in C as in C++";
    }
  }
}

} // namespace

void note_where_languages_differ(c::Declarations& in_cxx, const c::Declarations& in_c) {
  compare_by_name(in_cxx.records, in_c.records);
  compare_by_name(in_cxx.enums, in_c.enums);
  compare_by_name(in_cxx.macros, in_c.macros);
  compare_by_name(in_cxx.variables, in_c.variables);
}

} // namespace orchestrate
