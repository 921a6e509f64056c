#include "bindgen/emit/cython.hpp"
#include "bindgen/emit/emit.hpp"
#include "support/quote.hpp"

#include <fmt/core.h>

#include <set>

namespace orchestrate::emit {
namespace {

using Kind = c::Type::Kind;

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
  return cython_name(name) == spelling || spelling.empty()
             ? cython_name(name)
             : fmt::format("{} {}", cython_name(name), quote_bytes(spelling));
}

/// Cython wants the struct defined before such a type.
bool has_array_of_structs(const c::Type& type) {
  const auto has = [](const c::TypeRef& part) { return part && has_array_of_structs(*part); };
  return (type.kind == Kind::array && type.inner->kind == Kind::record) || has(type.inner) ||
         std::ranges::any_of(type.parameters, has);
}

class Declarer {
public:
  explicit Declarer(const model::Library& library) : library_(library) {
    for (const auto& declaration : library.declarations.records) {
      records_[declaration.name] = &declaration;
    }
    for (const auto& function : library.functions) {
      functions_.insert(function.c_name);
    }
  }

  std::string spell(const c::Type& type, const std::string& name) {
    return c::spell(type, name, [this](const c::Type& leaf) { return declare(leaf); });
  }

  void declare_record(const c::Record& record) {
    if (!declared_.insert("tag " + record.name).second) {
      return;
    }
    std::string body;
    for (const auto& field : record.fields) {
      const std::string label = cython_name(field.name) == field.name || field.type->inner
                                    ? cython_name(field.name)
                                    : named(field.name, field.name);
      body += fmt::format("        {}\n", spell(*field.type, label));
    }
    structs_ += fmt::format("    ctypedef {} {}:\n{}", record.is_union ? "union" : "struct",
                            named(tag_name(record.name), record.spelling), body.empty() ? "        pass\n" : body);
  }

  /// Enums, then typedefs, then structs: Cython lets a struct be named before its definition.
  std::string text() const {
    std::string enums;
    for (const auto& declaration : library_.declarations.enums) {
      enums += declaration.spelling.empty()
                   ? "    enum:\n"
                   : fmt::format("    ctypedef enum {}:\n", named(declaration.name, declaration.spelling));
      for (const auto& member : declaration.members) {
        enums += fmt::format("        {}\n", named(member.name, member.name));
      }
      enums += declaration.spelling.empty() ? (declaration.members.empty() ? "        pass\n" : "")
                                            : fmt::format("        _{}_INTERNAL_LOADING_ERROR \"(({}){})\"\n",
                                                          upper(declaration.name), declaration.spelling, loading_error);
    }
    return enums + typedefs_ + structs_;
  }

private:
  /// C lets a struct and a function share a name, as `stat` does, and Cython does not.
  std::string tag_name(const std::string& name) const { return functions_.contains(name) ? name + "_" : name; }

  std::string declare(const c::Type& leaf) {
    const bool names_tag =
        (leaf.kind == Kind::record || leaf.kind == Kind::enumeration) && (!leaf.aliased || leaf.alias == leaf.name);
    if (names_tag) {
      if (leaf.kind == Kind::record) {
        declare_record(*records_.at(leaf.name));
      }
      return leaf.name.starts_with("unnamed_") && leaf.kind == Kind::enumeration
                 ? "int"
                 : cython_name(leaf.kind == Kind::record ? tag_name(leaf.name) : leaf.name);
    }
    if (leaf.aliased) {
      if (leaf.alias != "size_t" && declared_.insert(leaf.alias).second) {
        const std::string line =
            spell(*leaf.aliased, leaf.inner ? cython_name(leaf.alias) : named(leaf.alias, leaf.alias));
        (has_array_of_structs(leaf) ? structs_ : typedefs_) += fmt::format("    ctypedef {}\n", line);
      }
      return cython_name(leaf.alias);
    }
    if (leaf.kind != Kind::boolean && leaf.kind != Kind::other) {
      if (matches("wchar_t|char[13][62]_t", leaf.name) && declared_.insert(leaf.name).second) {
        typedefs_ += fmt::format("    ctypedef {}int {}\n", leaf.is_signed ? "" : "unsigned ", leaf.name);
      }
      return leaf.name;
    }
    std::string name = leaf.name;
    std::ranges::replace_if(name, [](char c) { return !is_identifier(std::string("_") + c); }, '_');
    name += "_";
    if (declared_.insert(name).second) {
      typedefs_ += leaf.kind == Kind::boolean
                       ? fmt::format("    ctypedef bint {}\n", named(name, leaf.name))
                       : fmt::format("    ctypedef struct {}:\n        pass\n", named(name, leaf.name));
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

std::string exception_clause(Declarer& declarer, const c::Type& result) {
  switch (result.kind) {
  case Kind::pointer: return "except? NULL";
  case Kind::enumeration: return fmt::format("except? _{}_INTERNAL_LOADING_ERROR", upper(result.name));
  case Kind::integer:
  case Kind::floating: return fmt::format("except? <{}>{}", declarer.spell(unqualified(result), ""), loading_error);
  default: return "except *";
  }
}

} // namespace

std::string cy_declarations(const model::Library& library) {
  Declarer declarer(library);
  for (const auto& type : library.declarations.typedefs) {
    declarer.spell(*type, "");
  }
  for (const auto& record : library.declarations.records) {
    if (record.own && !record.spelling.empty()) {
      declarer.declare_record(record);
    }
  }
  std::string functions;
  for (const auto& function : library.functions) {
    Strings parameters;
    for (const auto& parameter : function.parameters) {
      if (parameter.type) {
        parameters.push_back(declarer.spell(unqualified(*parameter.type), cython_name(parameter.c_name)));
      }
    }
    const c::Type& result = *function.declaration.result;
    // The clause must follow the function's own parameters, even if it returns a function pointer.
    const std::string call = fmt::format("{}({}) {} nogil", capsule_key(function), join(parameters, ", "),
                                         exception_clause(declarer, result));
    functions += fmt::format("cdef {}\n", declarer.spell(unqualified(result), call));
  }
  std::set<std::string_view> enumerators;
  for (const auto& declaration : library.declarations.enums) {
    for (const auto& member : declaration.members) {
      enumerators.insert(member.name);
    }
  }
  std::string constants;
  for (const auto& macro : library.declarations.macros) {
    using Value = c::Macro::Value;
    if (macro.kind != Value::none && !macro.name.starts_with('_') && macro.expansion != macro.name &&
        !enumerators.contains(macro.name)) {
      const char* const type = macro.kind == Value::string     ? "const char*"
                               : macro.kind == Value::floating ? "const double"
                               : macro.value.size() < 10       ? "enum:"
                               : macro.value.starts_with('-')  ? "const long long"
                                                               : "const unsigned long long";
      constants += fmt::format("    {} {}\n", type, named(macro.name, macro.name));
    }
  }
  return fmt::format("# {}\n# cython: language_level=3\n\ncdef extern from * nogil:\n    {}\n{}{}\n{}",
                     generated_notice, quote(includes(library.recipe)), declarer.text(), constants, functions);
}

} // namespace orchestrate::emit
