// Writes cy<library>.pxd, by which Cython modules cimport a library's types and functions under their C names.

#include "bindgen/emit/cython.hpp"
#include "bindgen/emit/emitters.hpp"
#include "bindgen/emit/generate.hpp"
#include "bindgen/emit/vocabulary.hpp"
#include "support/quote.hpp"

#include <fmt/core.h>

#include <set>

namespace orchestrate::emit {
namespace {

/// Cython's keywords and built-in types get an underscore.
std::string cython_name(const std::string& name) {
  static const std::set<std::string> reserved = {"api",     "bint",  "bool",      "by",      "cdef",     "cimport",
                                                 "complex", "cpdef", "ctypedef",  "DEF",     "ELIF",     "ELSE",
                                                 "exec",    "gil",   "IF",        "include", "nogil",    "NULL",
                                                 "object",  "print", "ptrdiff_t", "public",  "readonly", "ssize_t"};
  return is_python_keyword(name) || reserved.contains(name) ? name + "_" : name;
}

/// A name, followed by its C spelling where that differs.
std::string named(const std::string& name, const std::string& spelling) {
  std::string declared = cython_name(name);
  if (declared != spelling && !spelling.empty()) {
    declared += " " + quote_bytes(spelling);
  }
  return declared;
}

/// Cython wants the struct defined before such a type.
bool has_array_of_structs(const c::Type& type) {
  const auto has = [](const c::TypeRef& part) { return part && has_array_of_structs(*part); };
  return (type.is_array() && type.inner->is_record()) || has(type.inner) || std::ranges::any_of(type.parameters, has);
}

/// The member that each enum gets, for the result of a function that could not be loaded.
std::string loading_error_member(const std::string& enum_name) {
  return fmt::format("_{}_INTERNAL_LOADING_ERROR", upper(enum_name));
}

std::string enum_declaration(const c::Enum& declaration) {
  std::string members;
  for (const auto& member : declaration.members) {
    members += fmt::format("        {}\n", named(member.name, member.name));
  }
  if (declaration.spelling.empty()) {
    return "    enum:\n" + (members.empty() ? "        pass\n" : members);
  }
  return fmt::format("    ctypedef enum {}:\n{}        {} \"(({}){})\"\n",
                     named(declaration.name, declaration.spelling), members, loading_error_member(declaration.name),
                     declaration.spelling, loading_error);
}

/// The types that a recipe's `types-from` leaves to other .pxd files.
class BorrowedTypes {
public:
  explicit BorrowedTypes(const Recipe& recipe) : sources_(recipe.types_from), names_(sources_.size()) {}

  /// Whether the type is one of them. If so, it will be cimported.
  bool take(const std::string& name) {
    for (size_t i = 0; i < sources_.size(); ++i) {
      if (matches_any(sources_[i].patterns, name)) {
        names_[i].insert(name);
        return true;
      }
    }
    return false;
  }

  /// Fails for a pattern that no type has matched.
  std::string cimports() const {
    std::string lines;
    for (size_t i = 0; i < sources_.size(); ++i) {
      for (const auto& pattern : sources_[i].patterns) {
        if (std::ranges::none_of(names_[i], [&](const std::string& name) { return matches(pattern, name); })) {
          sources_[i].location.fail(fmt::format("the library uses no type '{}'; correct or remove it", pattern));
        }
      }
      for (const auto& name : names_[i]) {
        lines += fmt::format("from {} cimport {}\n", sources_[i].module, cython_name(name));
      }
    }
    return lines.empty() ? lines : lines + "\n";
  }

private:
  const std::vector<Recipe::TypeSource>& sources_;
  /// For each source.
  std::vector<std::set<std::string>> names_;
};

/// Spells types for Cython, and collects a declaration of each one that it has named.
class Declarer {
public:
  explicit Declarer(const model::Library& library) : borrowed(library.recipe), library_(library) {
    for (const auto& declaration : library.declarations.records) {
      records_[declaration.name] = &declaration;
    }
    for (const auto& function : library.functions) {
      functions_.insert(function.name);
    }
  }

  BorrowedTypes borrowed;

  std::string spell(const c::Type& type, const std::string& name) {
    return c::spell(type, name, [this](const c::Type& leaf) { return declare(leaf); });
  }

  void declare_record(const c::Record& record) {
    if (borrowed.take(record.name) || !declared_.insert("tag " + record.name).second) {
      return;
    }
    std::string body;
    for (const auto& field : record.fields) {
      // Within the declarator of a pointer or an array, there is no place for a C spelling.
      const std::string label = field.type->inner ? cython_name(field.name) : named(field.name, field.name);
      body += fmt::format("        {}\n", spell(*field.type, label));
    }
    structs_ += fmt::format("    ctypedef {} {}:\n{}", record.is_union ? "union" : "struct",
                            named(tag_name(record.name), record.spelling), body.empty() ? "        pass\n" : body);
  }

  /// Enums, then typedefs, then structs: Cython lets a struct be named before its definition.
  std::string text() {
    std::string enums;
    for (const auto& declaration : library_.declarations.enums) {
      if (declaration.spelling.empty() || !borrowed.take(declaration.name)) {
        enums += enum_declaration(declaration);
      }
    }
    return enums + typedefs_ + structs_;
  }

private:
  /// C lets a struct and a function share a name, as `stat` does, and Cython does not.
  std::string tag_name(const std::string& name) const { return functions_.contains(name) ? name + "_" : name; }

  /// Returns Cython's name for the type.
  std::string declare(const c::Type& leaf) {
    const bool names_tag = !leaf.aliased || leaf.alias == leaf.name;
    if (leaf.is_record() && names_tag) {
      declare_record(*records_.at(leaf.name));
      return cython_name(tag_name(leaf.name));
    }
    if (leaf.is_enum() && names_tag) {
      // The scanner calls an enum so if C has no name for it.
      return leaf.name.starts_with("unnamed_") ? "int" : cython_name(leaf.name);
    }
    if (leaf.aliased) {
      return declare_typedef(leaf);
    }
    if (leaf.kind == c::Type::Kind::boolean || leaf.kind == c::Type::Kind::other) {
      return declare_foreign_builtin(leaf);
    }
    if (matches("wchar_t|char[13][62]_t", leaf.name) && declared_.insert(leaf.name).second) {
      typedefs_ += fmt::format("    ctypedef {} {}\n", leaf.is_signed ? "int" : "unsigned int", leaf.name);
    }
    return leaf.name;
  }

  std::string declare_typedef(const c::Type& type) {
    if (type.alias != "size_t" && !borrowed.take(type.alias) && declared_.insert(type.alias).second) {
      const std::string label = type.inner ? cython_name(type.alias) : named(type.alias, type.alias);
      const std::string line = fmt::format("    ctypedef {}\n", spell(*type.aliased, label));
      if (has_array_of_structs(type)) {
        structs_ += line;
      } else {
        typedefs_ += line;
      }
    }
    return cython_name(type.alias);
  }

  /// For `bool`, and for types such as `__int128`, which Cython can only pass on.
  std::string declare_foreign_builtin(const c::Type& type) {
    std::string name = type.name;
    std::ranges::replace_if(name, [](char c) { return !is_identifier(std::string("_") + c); }, '_');
    name += "_";
    if (!declared_.insert(name).second) {
      return name;
    }
    if (type.kind == c::Type::Kind::boolean) {
      typedefs_ += fmt::format("    ctypedef bint {}\n", named(name, type.name));
    } else {
      typedefs_ += fmt::format("    ctypedef struct {}:\n        pass\n", named(name, type.name));
    }
    return name;
  }

  const model::Library& library_;
  std::map<std::string, const c::Record*> records_;
  std::set<std::string> functions_;
  std::set<std::string> declared_;
  std::string typedefs_;
  std::string structs_;
};

/// Tells Cython which result means that the function may have set an exception.
std::string exception_clause(Declarer& declarer, const c::Type& result) {
  using Kind = c::Type::Kind;
  const auto as_cast = [&] {
    return fmt::format("except? <{}>{}", declarer.spell(unqualified(result), ""), loading_error);
  };
  switch (result.kind) {
  case Kind::pointer: return "except? NULL";
  case Kind::enumeration: {
    // Another package's enum lacks our member.
    const bool is_borrowed =
        (result.aliased && declarer.borrowed.take(result.alias)) || declarer.borrowed.take(result.name);
    return is_borrowed ? as_cast() : "except? " + loading_error_member(result.name);
  }
  case Kind::integer:
  case Kind::floating: return as_cast();
  default: return "except *";
  }
}

std::string function_declaration(Declarer& declarer, const Speller& speller, const model::Function& function) {
  Strings names;
  Strings parameters;
  for (const auto& parameter : function.parameters) {
    names.push_back(cython_name(parameter.name));
    parameters.push_back(declarer.spell(unqualified(*parameter.type), names.back()));
  }
  const c::Type& result = *function.declaration->result;
  const auto heading = [&](const std::string& name) {
    // The clause must follow the function's own parameters, even if it returns a function pointer.
    return declarer.spell(unqualified(result), fmt::format("{}({}) {} nogil", name, join(parameters, ", "),
                                                           exception_clause(declarer, result)));
  };
  if (capsule_signature(speller, function) == cython_signature(speller, *function.declaration)) {
    return fmt::format("cdef {}\n", heading(capsule_key(function)));
  }
  const std::string key = key_of_unchanged_signature(function);
  return fmt::format("cdef {}\ncdef inline {}:\n    {}{}({})\n", heading(key), heading(capsule_key(function)),
                     result.is_void() ? "" : "return ", key, join(names, ", "));
}

const char* cython_constant_type(const c::Macro& macro) {
  if (macro.kind == c::Macro::Value::string) {
    return "const char*";
  }
  if (macro.kind == c::Macro::Value::floating) {
    return "const double";
  }
  // Nine digits fit an int. As a member of an enum, the constant can be the length of an array.
  if (macro.value.size() < 10) {
    return "enum:";
  }
  return macro.value.starts_with('-') ? "const long long" : "const unsigned long long";
}

std::string constant_declarations(const c::Declarations& declarations) {
  std::set<std::string_view> enumerators;
  for (const auto& declaration : declarations.enums) {
    for (const auto& member : declaration.members) {
      enumerators.insert(member.name);
    }
  }
  std::string lines;
  for (const auto& macro : declarations.macros) {
    const bool is_declared_otherwise = macro.expansion == macro.name || enumerators.contains(macro.name);
    if (macro.kind != c::Macro::Value::none && is_identifier(macro.name) && !macro.name.starts_with('_') &&
        !is_declared_otherwise) {
      lines += fmt::format("    {} {}\n", cython_constant_type(macro), named(macro.name, macro.name));
    }
  }
  return lines;
}

} // namespace

std::string cy_declarations(const model::Library& library) {
  Declarer declarer(library);
  // Spelling a type declares it, so the library's own are all there, used or not.
  for (const auto& type : library.declarations.typedefs) {
    declarer.spell(*type, "");
  }
  for (const auto& record : library.declarations.records) {
    if (record.own && !record.spelling.empty()) {
      declarer.declare_record(record);
    }
  }
  const Speller speller(library.declarations);
  std::string functions;
  for (const auto& function : library.functions) {
    functions += function_declaration(declarer, speller, function);
  }
  const std::string types = declarer.text();
  return fmt::format("# {}\n# cython: language_level=3\n\n{}cdef extern from * nogil:\n    {}\n{}{}\n{}",
                     generated_notice, declarer.borrowed.cimports(), quote(includes(library.recipe)), types,
                     constant_declarations(library.declarations), functions);
}

} // namespace orchestrate::emit
