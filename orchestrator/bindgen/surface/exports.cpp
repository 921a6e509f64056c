// Gives each name in a module to one item, in order of their importance.

#include "bindgen/surface/exports.hpp"

#include "bindgen/model/words.hpp"
#include "bindgen/surface/name_clash.hpp"

#include <map>

namespace orchestrate::surface {
namespace {

class ExportedNames {
public:
  explicit ExportedNames(const Location& recipe) : recipe_(recipe) {}

  /// For a name that `owner` cannot do without. A rule in the recipe's `section` could give it another.
  void claim(const std::string& name, const std::string& owner, const char* section) {
    const auto [entry, is_new] = owners_.emplace(name, owner);
    if (!is_new) {
      const std::string message =
          fmt::format("{} and {} would both be named '{}'; give one another name, as in {}.{} = {{ name = \"...\" }}",
                      entry->second, owner, name, section, owner);
      throw NameClash(recipe_.describe(message), section, owner, name);
    }
  }

  /// Takes the name if it is free. Call this only after every `claim`.
  bool try_take(const std::string& name) { return owners_.emplace(name, "").second; }

  bool has(const std::string& name) const { return owners_.contains(name); }

private:
  const Location& recipe_;
  std::map<std::string, std::string> owners_;
};

void claim_main_names(const Module& module, ExportedNames& names) {
  if (module.exception) {
    // The first claim cannot clash, so it needs no section.
    names.claim(module.exception->name, "the exception", "");
  }
  for (const auto& function : module.functions) {
    names.claim(function.name, function.facts->name, "function");
  }
  for (const auto& made : module.structs) {
    names.claim(made.name, made.facts->declaration->name, "struct");
  }
  for (const auto& made : module.handles) {
    names.claim(made.name, made.name, "struct");
  }
  for (const auto& made : module.enums) {
    names.claim(made.name, made.facts->declaration->name, "enum");
    if (!made.dtype_function.empty()) {
      names.claim(made.dtype_function, made.facts->declaration->name, "enum");
    }
  }
}

template <typename Item> void keep_free_aliases(std::vector<Item>& items, ExportedNames& names) {
  for (auto& item : items) {
    std::erase_if(item.aliases, [&](const std::string& alias) { return !names.try_take(alias); });
  }
}

void settle_value_name(std::string& name, const std::string& c_name, ExportedNames& names) {
  if (names.try_take(name)) {
    return;
  }
  name = c_name;
  while (is_python_keyword(name) || !names.try_take(name)) {
    name += '_';
  }
}

void add_stated_aliases(Module& module, ExportedNames& names) {
  for (const NewName& alias : module.library.recipe.rules->aliases) {
    if (names.has(alias.meaning) && names.try_take(alias.name)) {
      module.aliases.push_back({.name = alias.name, .target = alias.meaning});
    } else if (!alias.is_optional()) {
      alias.location.fail(names.has(alias.meaning)
                              ? "the module has this name already; choose another"
                              : fmt::format("the module has no '{}'; give its Python name", alias.meaning));
    }
  }
}

} // namespace

void settle_exports(Module& module) {
  ExportedNames names(module.library.recipe.location);
  claim_main_names(module, names);
  if (const std::string checker = "check_status"; module.exception && names.try_take(checker)) {
    module.exception->check_function = checker;
  }
  keep_free_aliases(module.functions, names);
  keep_free_aliases(module.structs, names);
  keep_free_aliases(module.enums, names);
  for (auto& made : module.structs) {
    if (const std::string name = model::snake_case(made.name) + "_dtype";
        !module.is_classic() && names.try_take(name)) {
      made.dtype_name = name;
    }
  }
  for (auto& constant : module.constants) {
    settle_value_name(constant.name, constant.facts->name, names);
  }
  for (auto& variable : module.variables) {
    settle_value_name(variable.field.name, variable.facts->declaration->name, names);
  }
  if (module.exception) {
    std::erase_if(module.exception->subclasses, [&](const auto& subclass) { return !names.try_take(subclass.second); });
  }
  add_stated_aliases(module, names);
}

} // namespace orchestrate::surface
