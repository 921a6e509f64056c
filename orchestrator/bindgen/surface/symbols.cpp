#include "bindgen/surface/symbols.hpp"

#include <set>

namespace orchestrate::model {
namespace {

/// Without its `_v<N>` words.
std::string unversioned(const std::string& name) {
  const size_t at = name.rfind("_v");
  const size_t end = std::min(name.find('_', at + 1), name.size());
  if (at == std::string::npos || !is_number(name.substr(at + 2, end - at - 2))) {
    return name;
  }
  return name.substr(0, at) + name.substr(end);
}

bool same_abi(const c::Type& a, const c::Type& b) {
  if (a.kind != b.kind || a.size != b.size) {
    return false;
  }
  return a.kind == c::Type::Kind::pointer ? same_abi(*a.inner, *b.inner) : a.name == b.name;
}

/// Reads typedefs such as PFN_<name>_v<version>[<suffix>], one for each ABI that a function has had.
class AbiVersions {
public:
  AbiVersions(const c::Declarations& declarations, std::string prefix) : prefix_(std::move(prefix)) {
    for (const auto& type : declarations.typedefs) {
      if (type->alias.starts_with(prefix_) && type->inner && type->inner->kind == c::Type::Kind::function) {
        typedefs_.emplace(unversioned(type->alias), type);
      }
    }
  }

  /// Of the versions with the function's prototype, a `_v<N>` symbol is the newest and a plain
  /// one the oldest. 0 if there is none.
  int version_of(const c::Function& function, bool versioned) const {
    std::set<int> versions;
    for (auto [entry, end] = typedefs_.equal_range(prefix_ + unversioned(function.symbol)); entry != end; ++entry) {
      const c::Type& type = *entry->second;
      if (std::ranges::equal(type.inner->parameters, function.parameters,
                             [](auto& a, auto& b) { return same_abi(*a, *b.type); })) {
        versions.insert(std::stoi(type.alias.substr(type.alias.rfind("_v") + 2)));
      }
    }
    return versions.empty() ? 0 : versioned ? *versions.rbegin() : *versions.begin();
  }

private:
  std::string prefix_;
  std::multimap<std::string, c::TypeRef> typedefs_;
};

Lookup plan_lookup(const Library& library, const Function& function, const AbiVersions& versions) {
  const c::Function& declaration = function.declaration;
  const std::string& symbol = declaration.only_forwards ? declaration.callees[0] : declaration.symbol;
  Lookup lookup = {{symbol}, 0};
  if (symbol.starts_with("_Z")) {
    lookup.symbols.insert(lookup.symbols.begin(), declaration.name);
  }
  for (const auto& pattern : library.recipe.symbols) {
    append_unique(lookup.symbols, replace_all(pattern, "{name}", function.c_name));
  }
  if (!library.recipe.proc_address_function.empty()) {
    lookup.version = versions.version_of(declaration, unversioned(symbol) != symbol);
  }
  return lookup;
}

} // namespace

std::vector<Function> public_functions(const c::Declarations& declarations, std::vector<Skipped>& skipped) {
  std::map<std::string, int> overloads;
  std::set<std::string> forwarded_to;
  for (const auto& function : declarations.functions) {
    ++overloads[function.name];
    if (function.only_forwards) {
      forwarded_to.insert(function.callees[0]);
    }
  }
  std::map<std::string, std::string> expansions;
  std::multimap<std::string, std::string> macros_for;
  for (const auto& macro : declarations.macros) {
    if (macro.expansion != macro.name && overloads.contains(macro.expansion)) {
      expansions[macro.name] = macro.expansion;
      macros_for.emplace(macro.expansion, macro.name);
    }
  }
  // A header with no `extern "C"` at all is taken to be written for C alone.
  const bool c_only = std::ranges::none_of(declarations.functions, &c::Function::has_c_linkage);

  std::vector<Function> functions;
  for (const auto& declaration : declarations.functions) {
    std::string reason;
    if (!declaration.has_c_linkage && overloads[declaration.name] > 1) {
      reason = "it is a C++ overload";
    } else if (!is_identifier(declaration.name) || !(declaration.has_c_linkage || declaration.is_inline || c_only)) {
      reason = "it has C++ linkage";
    } else if (expansions.contains(declaration.name)) {
      reason = "a macro gives its name to " + expansions[declaration.name];
    } else if (declaration.name.starts_with('_') && forwarded_to.contains(declaration.name)) {
      reason = "it is reached through its inline wrapper";
    }
    if (!reason.empty()) {
      skipped.push_back({"non-API function", declaration, reason});
      continue;
    }
    Function& function = functions.emplace_back();
    function.declaration = declaration;
    function.c_name = declaration.name;
    for (auto [macro, end] = macros_for.equal_range(declaration.name); macro != end; ++macro) {
      const std::string& name = macro->second;
      if (declaration.name.starts_with(name + "_") || unversioned(declaration.name) == name) {
        function.c_name = name;
      } else {
        function.aliases.push_back(name);
      }
    }
  }
  return functions;
}

void plan_lookups(Library& library, const c::Declarations* variant) {
  const AbiVersions versions(library.declarations, library.recipe.proc_address_typedefs);
  std::vector<Skipped> ignored;
  std::map<std::string, Function> variants;
  for (auto& function : variant ? public_functions(*variant, ignored) : std::vector<Function>()) {
    variants[function.c_name] = std::move(function);
  }
  for (Function& function : library.functions) {
    function.base_name = unversioned(function.declaration.symbol);
    function.usual = function.variant = plan_lookup(library, function, versions);
    if (const auto other = variants.find(function.c_name);
        other != variants.end() && !other->second.declaration.is_inline) {
      function.variant = plan_lookup(library, other->second, versions);
    }
  }
}

} // namespace orchestrate::model
