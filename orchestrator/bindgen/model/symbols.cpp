// Sees through the ways in which headers rename functions: macros, version suffixes and inline forwarders.

#include "bindgen/model/symbols.hpp"

#include <map>
#include <set>

namespace orchestrate::model {
namespace {

/// Without its last `_v<N>` word.
std::string unversioned(const std::string& name) {
  const size_t at = name.rfind("_v");
  if (at == std::string::npos) {
    return name;
  }
  const size_t end = std::min(name.find('_', at + 1), name.size());
  if (!is_number(name.substr(at + 2, end - at - 2))) {
    return name;
  }
  return name.substr(0, at) + name.substr(end);
}

/// The N of that word, or 1.
int revision_of(const std::string& name) {
  return unversioned(name) == name ? 1 : std::stoi(name.substr(name.rfind("_v") + 2));
}

/// The symbol that a C compiler would give the function. The scanner parses as C++, which mangles the names of a
/// header that was written for C alone. An inline function keeps its own, which no library has.
const std::string& c_symbol(const c::Function& function) {
  return function.is_mangled() && !function.is_inline ? function.name : function.symbol;
}

/// How a set of headers uses the names of its functions.
class FunctionNames {
public:
  explicit FunctionNames(const c::Declarations& declarations)
      : is_c_only_(std::ranges::none_of(declarations.functions, &c::Function::is_extern_c)) {
    for (const auto& function : declarations.functions) {
      ++overloads_[function.name];
      if (function.only_forwards) {
        forwarded_to_.insert(function.callees[0]);
      }
    }
    for (const auto& macro : declarations.macros) {
      if (macro.expansion != macro.name && overloads_.contains(macro.expansion)) {
        macros_by_name_[macro.name] = &macro;
        macros_by_expansion_.emplace(macro.expansion, &macro);
      }
    }
  }

  std::optional<std::string> why_unreachable(const c::Function& function) const {
    if (function.is_mangled() && overloads_.at(function.name) > 1) {
      return "it is a C++ overload";
    }
    const bool is_for_cxx_alone = function.is_mangled() && !function.is_inline && !is_c_only_;
    if (!is_identifier(function.name) || is_for_cxx_alone) {
      return "it has C++ linkage";
    }
    if (const auto macro = macros_by_name_.find(function.name); macro != macros_by_name_.end()) {
      return "a macro gives its name to " + macro->second->expansion;
    }
    if (function.name.starts_with('_') && forwarded_to_.contains(function.name)) {
      return "it is reached through its inline wrapper";
    }
    return std::nullopt;
  }

  /// A macro such as `#define cuInit cuInit_v2` gives the name that programs write. Any other is a second name.
  Function named(const c::Function& declaration) const {
    Function function = {.declaration = &declaration, .name = declaration.name};
    for (auto [macro, end] = macros_by_expansion_.equal_range(declaration.name); macro != end; ++macro) {
      const std::string& name = macro->second->name;
      if (declaration.name.starts_with(name + "_") || unversioned(declaration.name) == name) {
        function.name = name;
      } else {
        function.other_names.push_back(name);
      }
    }
    return function;
  }

private:
  /// A header with no `extern "C"` at all is taken to be written for C alone.
  bool is_c_only_;
  std::map<std::string_view, int> overloads_;
  std::set<std::string_view> forwarded_to_;
  // The macros that expand to a function's name.
  std::map<std::string_view, const c::Macro*> macros_by_name_;
  std::multimap<std::string_view, const c::Macro*> macros_by_expansion_;
};

bool same_abi(const c::Type& a, const c::Type& b) {
  if (a.kind != b.kind || a.size != b.size) {
    return false;
  }
  return a.is_pointer() ? same_abi(*a.inner, *b.inner) : a.name == b.name;
}

/// Reads typedefs such as PFN_<name>_v<version>[<suffix>], one for each ABI that a function has had.
class AbiVersions {
public:
  AbiVersions(const c::Declarations& declarations, std::string prefix) : prefix_(std::move(prefix)) {
    for (const auto& type : declarations.typedefs) {
      if (type->alias.starts_with(prefix_) && type->inner && type->inner->is_function()) {
        typedefs_.emplace(unversioned(type->alias), type.get());
      }
    }
    for (const auto& function : declarations.functions) {
      if (!typedefs_.empty()) {
        functions_.emplace(unversioned(c_symbol(function)), &function);
      }
    }
  }

  /// The versions that are the function's own, oldest first. They have its prototype. Where the headers declare later
  /// revisions with that prototype, the newest versions are theirs.
  std::vector<int> versions_of(const c::Function& function) const {
    const std::string name = unversioned(c_symbol(function));
    std::vector<int> versions = versions_with_prototype_of(function);
    const std::vector<int> all = versions;
    for (auto [entry, end] = functions_.equal_range(name); entry != end; ++entry) {
      const c::Function& other = *entry->second;
      const bool is_later = revision_of(c_symbol(other)) > revision_of(c_symbol(function));
      if (is_later && versions.size() > 1 && versions_with_prototype_of(other) == all) {
        versions.pop_back();
      }
    }
    return versions;
  }

private:
  std::vector<int> versions_with_prototype_of(const c::Function& function) const {
    std::set<int> versions;
    const std::string stem = prefix_ + unversioned(c_symbol(function));
    for (auto [entry, end] = typedefs_.equal_range(stem); entry != end; ++entry) {
      const c::Type& type = *entry->second;
      if (std::ranges::equal(type.inner->parameters, function.parameters,
                             [](auto& a, auto& b) { return same_abi(*a, *b.type); })) {
        versions.insert(revision_of(type.alias));
      }
    }
    return {versions.begin(), versions.end()};
  }

  std::string prefix_;
  // Both by their names without a version.
  std::multimap<std::string, const c::Type*> typedefs_;
  std::multimap<std::string, const c::Function*> functions_;
};

Lookup choose_lookup(const Recipe& recipe, const Function& function, const AbiVersions& versions) {
  const c::Function& declaration = *function.declaration;
  const std::string& symbol = declaration.only_forwards ? declaration.callees[0] : c_symbol(declaration);
  Lookup lookup = {.symbols = {symbol}};
  // A header with no `extern "C"` may yet belong to a library that was compiled as C++.
  if (declaration.is_mangled() && !declaration.only_forwards) {
    lookup.symbols = {declaration.name, declaration.symbol};
  }
  for (const auto& pattern : recipe.symbols) {
    append_unique(lookup.symbols, replace_all(pattern, "{name}", function.name));
  }
  if (recipe.proc_address_function.empty()) {
    return lookup;
  }
  if (const std::vector<int> matching = versions.versions_of(declaration); !matching.empty()) {
    // A plain symbol is the oldest of them, and a `_v<N>` symbol the newest.
    const bool is_plain = unversioned(symbol) == symbol;
    lookup.version = is_plain ? matching.front() : matching.back();
    lookup.signature_since = is_plain ? 0 : matching.front();
  }
  return lookup;
}

std::map<std::string, Function> public_functions_by_name(const c::Declarations& declarations) {
  std::vector<Skipped> ignored;
  std::map<std::string, Function> by_name;
  for (auto& function : public_functions(declarations, ignored)) {
    Function& entry = by_name[function.name];
    entry = std::move(function);
  }
  return by_name;
}

} // namespace

std::vector<Function> public_functions(const c::Declarations& declarations, std::vector<Skipped>& skipped) {
  const FunctionNames names(declarations);
  std::vector<Function> functions;
  functions.reserve(declarations.functions.size());
  for (const auto& declaration : declarations.functions) {
    if (auto reason = names.why_unreachable(declaration)) {
      skipped.push_back(
          {.kind = Skipped::Kind::non_api_function, .declaration = &declaration, .reason = std::move(*reason)});
    } else {
      functions.push_back(names.named(declaration));
    }
  }
  return functions;
}

void choose_lookups(Library& library, const c::Declarations* variant) {
  const AbiVersions versions(library.declarations, library.recipe.proc_address_typedefs);
  std::map<std::string, Function> variants;
  if (variant) {
    variants = public_functions_by_name(*variant);
  }
  for (Function& function : library.functions) {
    function.base_name = unversioned(c_symbol(*function.declaration));
    function.usual = choose_lookup(library.recipe, function, versions);
    const auto other = variants.find(function.name);
    if (other != variants.end() && !other->second.declaration->is_inline) {
      function.variant = choose_lookup(library.recipe, other->second, versions);
    } else {
      function.variant = function.usual;
    }
  }
}

} // namespace orchestrate::model
