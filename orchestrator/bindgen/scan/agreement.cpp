// Compares what a header declares to the compiler with what it declares to C, and to MSVC.

#include "bindgen/scan/agreement.hpp"

#include <map>

namespace orchestrate {
namespace {

bool agree(const c::Record& ours, const c::Record& theirs) {
  // Only an incomplete type has no alignment.
  if (ours.alignment == 0 || theirs.alignment == 0) {
    return true;
  }
  const auto has_moved = [&](const c::Field& field) {
    const auto same = std::ranges::find(theirs.fields, field.name, &c::Field::name);
    return field.is_public && same != theirs.fields.end() &&
           (same->offset_bits != field.offset_bits || same->type->size != field.type->size);
  };
  return ours.size == theirs.size && ours.alignment == theirs.alignment && std::ranges::none_of(ours.fields, has_moved);
}

/// To MSVC every enum is an `int`, so it has 0x80000000 as a negative number. The bits are the same.
bool are_same_word(const std::string& ours, const std::string& theirs) {
  const bool may_be = is_number(ours) && ours.size() == 10 && matches("-[0-9]*", theirs) && theirs.size() <= 11;
  return ours == theirs ||
         (may_be && std::stoll(ours) <= UINT32_MAX && std::stoll(ours) - std::stoll(theirs) == int64_t{1} << 32U);
}

bool agree(const c::Function& ours, const c::Function& theirs) {
  const auto have_one_size = [](const c::Parameter& a, const c::Parameter& b) { return a.type->size == b.type->size; };
  return ours.result->size == theirs.result->size &&
         std::ranges::equal(ours.parameters, theirs.parameters, have_one_size);
}

bool agree(const c::Enum& ours, const c::Enum& theirs) {
  return std::ranges::all_of(ours.members, [&](const c::Enumerator& member) {
    const auto same = std::ranges::find(theirs.members, member.name, &c::Enumerator::name);
    return same == theirs.members.end() || are_same_word(member.value, same->value);
  });
}

bool agree(const c::Constant& ours, const c::Constant& theirs) {
  return ours.kind == c::Constant::Value::none || theirs.kind == c::Constant::Value::none ||
         are_same_word(ours.value, theirs.value);
}

template <typename Item>
void compare_by_name(std::vector<Item>& ours, const std::vector<Item>& theirs, const char* problem) {
  std::multimap<std::pair<std::string_view, int>, const Item*> by_place;
  std::map<std::string_view, const Item*> by_name;
  for (const Item& item : theirs) {
    by_place.emplace(std::pair<std::string_view, int>(item.file, item.line), &item);
    by_name[item.name] = &item;
  }
  for (Item& item : ours) {
    const Item* same = nullptr;
    // The scanner numbers the types that have no name, and not alike in both languages.
    if (item.name.starts_with("unnamed_")) {
      const auto found = by_place.find({item.file, item.line});
      same = by_place.count({item.file, item.line}) == 1 ? found->second : nullptr;
    } else if (const auto found = by_name.find(item.name); found != by_name.end()) {
      same = found->second;
    }
    if (same && item.problem.empty() && same->problem.empty() && !agree(item, *same)) {
      item.problem = problem;
    }
  }
}

void compare_all(c::Declarations& ours, const c::Declarations& theirs, const char* problem) {
  compare_by_name(ours.functions, theirs.functions, problem);
  compare_by_name(ours.records, theirs.records, problem);
  compare_by_name(ours.enums, theirs.enums, problem);
  compare_by_name(ours.macros, theirs.macros, problem);
  compare_by_name(ours.variables, theirs.variables, problem);
}

} // namespace

void note_where_languages_differ(c::Declarations& in_cxx, const c::Declarations& in_c) {
  compare_all(in_cxx, in_c, "it is not the same in C as in C++");
}

void note_where_msvc_differs(c::Declarations& found, const c::Declarations& by_msvc) {
  compare_all(found, by_msvc, "it is not the same to MSVC as to this compiler");
  for (c::Function& function : found.functions) {
    const auto record = std::ranges::find(found.records, function.result->name, &c::Record::name);
    if (function.result->is_record() && record != found.records.end() && record->has_constructor &&
        !function.is_inline && function.problem.empty()) {
      function.problem = "MSVC returns a struct with a constructor in another way than this compiler";
    }
  }
}

} // namespace orchestrate
