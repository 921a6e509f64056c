// Guesses what a new struct must hold before a library accepts it.

#include "bindgen/propose/struct_rules.hpp"

#include "bindgen/model/fields.hpp"
#include "support/quote.hpp"

#include <fmt/core.h>

namespace orchestrate::propose {
namespace {

/// Names compare equal in this form whichever way they are capitalised and joined.
std::string squashed(const std::string& name) { return lower(replace_all(name, "_", "")); }

class StampFinder {
public:
  explicit StampFinder(const c::Declarations& declarations) : declarations_(declarations) {
    for (const c::Macro& macro : declarations.macros) {
      if (macro.is_initializer || macro.kind == c::Macro::Value::integer) {
        macros_.emplace(squashed(macro.name), &macro);
      }
    }
  }

  /// The name of the macro, or "".
  std::string initializer(const c::Record& record) const {
    return declarations_.is_c_alone
               ? ""
               : find_named(record, {"initializer", "init", "default", "defaults", "defaultinit"}, true);
  }

  /// The value for `defaults`, or "".
  std::string stamp(const c::Record& record, const c::Field& field) const {
    const std::string name = squashed(field.name);
    if (!field.type->is_integer() || field.width_bits > 0) {
      return "";
    }
    if (matches("version|structversion", name)) {
      return in_terms_of_stem(find_named(record, {"version", "ver", "structversion", ""}, false), record);
    }
    const bool is_named_so = matches("structsize|sizeofstruct|cbsize|structuresize|paramsstructsize", name);
    if (!is_named_so && name != "size") {
      return "";
    }
    std::string macro = find_named(record, {"structsize", "size"}, false);
    // A plain `size` is more often that of some memory.
    const bool is_described_so = matches("*size of*struct*|*sizeof*|*struct* size*", lower(field.comment));
    if (!is_named_so && !is_described_so && (macro.empty() || !is_size_of(record, macro))) {
      return "";
    }
    return macro.empty() ? "{size}" : in_terms_of_stem(macro, record);
  }

private:
  std::string find_named(const c::Record& record, const Strings& endings, bool is_initializer) const {
    for (const auto& ending : endings) {
      const auto found = macros_.find(squashed(model::stem_of(record.name)) + ending);
      if (found != macros_.end() && found->second->is_initializer == is_initializer) {
        return found->second->name;
      }
    }
    return "";
  }

  bool is_size_of(const c::Record& record, const std::string& macro) const {
    const c::Macro& found = *macros_.at(squashed(macro));
    return found.expansion.find(record.name) != std::string::npos;
  }

  static std::string in_terms_of_stem(const std::string& macro, const c::Record& record) {
    const std::string stem = model::stem_of(record.name);
    return macro.starts_with(stem) ? "{stem}" + macro.substr(stem.size()) : macro;
  }

  const c::Declarations& declarations_;
  std::map<std::string, const c::Macro*> macros_;
};

/// For one field's name: each struct that has such a field, to its value or to "".
using Stamps = std::map<std::string, std::string>;

/// The value that a rule for all structs could have, or "". One that names a macro applies only where that exists, so
/// it does no harm to the structs whose field is no stamp.
std::string common_stamp(const Stamps& stamps) {
  std::map<std::string, size_t> counts;
  for (const auto& [record, value] : stamps) {
    ++counts[value];
  }
  std::string best;
  for (const auto& [value, count] : counts) {
    const bool is_general = value.starts_with("{stem}") || (value == "{size}" && !counts.contains(""));
    if (is_general && count > 1 && (best.empty() || count > counts.at(best))) {
      best = value;
    }
  }
  return best;
}

} // namespace

std::map<std::string, GuessedRule> guess_struct_rules(const model::Library& library) {
  const StampFinder finder(library.declarations);
  std::map<std::string, GuessedRule> rules;
  std::map<std::string, Stamps> by_field;
  for (const model::Record& record : library.records) {
    const c::Record& declaration = *record.declaration;
    const bool is_open = declaration.own && record.initializer.empty() && record.defaults.empty();
    const std::string macro = is_open ? finder.initializer(declaration) : "";
    if (!macro.empty()) {
      rules[declaration.name] = {.keys = {"initializer = " + quote(macro)}, .evidence = {"the macro is named for it"}};
    }
    for (const model::Field& field : record.fields) {
      by_field[field.declaration->name][declaration.name] =
          is_open && macro.empty() ? finder.stamp(declaration, *field.declaration) : "";
    }
  }

  std::map<std::string, Strings> defaults;
  for (const auto& [field, stamps] : by_field) {
    const std::string common = common_stamp(stamps);
    if (!common.empty()) {
      defaults["*"].push_back(field + " = " + quote(common));
    }
    for (const auto& [record, value] : stamps) {
      if (!value.empty() && value != common) {
        defaults[record].push_back(field + " = " + quote(value));
      }
    }
  }
  for (const auto& [pattern, items] : defaults) {
    rules[pattern] = {.keys = {fmt::format("defaults = {{ {} }}", join(items, ", "))},
                      .evidence = {"the field is named or described as the struct's own size or version"}};
  }
  return rules;
}

} // namespace orchestrate::propose
