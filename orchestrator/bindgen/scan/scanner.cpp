// Chooses the language in which a library's headers are read, and walks over what they declare.

#include "bindgen/scan/scanner.hpp"

#include "bindgen/scan/agreement.hpp"
#include "bindgen/scan/constants.hpp"
#include "bindgen/scan/function_reader.hpp"
#include "support/error.hpp"

#include <future>
#include <map>
#include <set>

namespace orchestrate {
namespace {

using ParseErrors = std::vector<clang::ParseError>;

constexpr size_t most_errors_shown = 20;

/// The declarations at file scope, with `extern "C"` blocks opened.
void flatten(CXCursor parent, std::vector<CXCursor>& into) {
  for (const CXCursor child : clang::children(parent)) {
    if (clang_getCursorKind(child) == CXCursor_LinkageSpec) {
      flatten(child, into);
    } else if (clang_getCursorKind(child) != CXCursor_MacroExpansion) {
      into.push_back(child);
    }
  }
}

/// The library's own declarations and macros. `types` learns of every typedef.
std::vector<CXCursor> own_cursors(TypeReader& types) {
  std::vector<CXCursor> cursors;
  flatten(types.unit().root(), cursors);
  for (const CXCursor cursor : cursors) {
    if (clang_getCursorKind(cursor) == CXCursor_TypedefDecl || clang_getCursorKind(cursor) == CXCursor_TypeAliasDecl) {
      types.note_typedef(cursor);
    }
  }
  std::erase_if(cursors, [&](CXCursor cursor) { return !types.is_own(cursor); });
  if (cursors.size() > most_declarations) {
    throw Error("the headers hold {} declarations, past the limit of {} for one library; split it with `declared-in`",
                cursors.size(), most_declarations);
  }
  return cursors;
}

void read_type_declaration(CXCursor cursor, TypeReader& types, c::Declarations& found) {
  switch (clang_getCursorKind(cursor)) {
  case CXCursor_TypedefDecl:
  case CXCursor_TypeAliasDecl: found.typedefs.push_back(types.read(clang_getCursorType(cursor))); break;
  case CXCursor_EnumDecl:
  case CXCursor_StructDecl:
  case CXCursor_UnionDecl:
    if (clang_Cursor_isNull(clang_getSpecializedCursorTemplate(cursor))) {
      types.read(clang_getCursorType(cursor));
    }
    break;
  default: break;
  }
}

void read_declarations(const std::vector<CXCursor>& cursors, TypeReader& types, c::Declarations& found) {
  std::set<const void*> seen;
  for (const CXCursor cursor : cursors) {
    const CXCursorKind kind = clang_getCursorKind(cursor);
    if (kind != CXCursor_FunctionDecl && kind != CXCursor_VarDecl) {
      read_type_declaration(cursor, types, found);
    } else if (!seen.insert(clang_getCanonicalCursor(cursor).data[0]).second) {
      continue;
    } else if (kind == CXCursor_FunctionDecl) {
      found.functions.push_back(read_function(types, cursor));
    } else if (clang_getCursorKind(clang_getCursorSemanticParent(cursor)) != CXCursor_StructDecl) {
      found.variables.push_back(read_variable(types, cursor));
    }
  }
}

/// Adds the macros that have a body, in the order of their names. A later definition replaces an earlier one. Returns
/// the names, of those and of variables, that may have a value.
Strings find_constants(const std::vector<CXCursor>& cursors, TypeReader& types, c::Declarations& found) {
  std::map<std::string, c::Macro> macros;
  std::set<std::string> candidates;
  for (const CXCursor cursor : cursors) {
    if (clang_getCursorKind(cursor) == CXCursor_VarDecl) {
      candidates.insert(clang::name_of(cursor));
    }
    const Strings tokens =
        clang_getCursorKind(cursor) == CXCursor_MacroDefinition ? types.unit().tokens(cursor) : Strings();
    if (tokens.size() < 2) {
      continue;
    }
    const Strings body(tokens.begin() + 1, tokens.end());
    const bool has_parameters = clang_Cursor_isMacroFunctionLike(cursor);
    c::Macro& macro = macros[tokens[0]] = {{types.describe(cursor)}};
    macro.is_initializer =
        !has_parameters && contains(body, "{") && !contains(body, ";") && matches("}|)", body.back());
    if (!has_parameters && could_be_expression(body)) {
      candidates.insert(macro.name);
    } else {
      candidates.erase(macro.name);
    }
  }
  for (auto& [name, macro] : macros) {
    found.macros.push_back(std::move(macro));
  }
  return {candidates.begin(), candidates.end()};
}

/// `names` are sorted, and `values` are what the probes say of them.
template <typename Constant>
void take_values(std::vector<Constant>& constants, const Strings& names, const std::vector<c::Macro>& values) {
  for (Constant& constant : constants) {
    const auto name = std::ranges::lower_bound(names, constant.name);
    if (name == names.end() || *name != constant.name || !constant.problem.empty()) {
      continue;
    }
    const c::Macro& evaluated = values[name - names.begin()];
    if constexpr (std::is_same_v<Constant, c::Macro>) {
      constant.expansion = evaluated.expansion;
    } else if (!constant.symbol.empty()) {
      continue;
    }
    constant.kind = evaluated.kind;
    constant.value = evaluated.value;
    constant.problem = evaluated.problem;
  }
}

/// Without those that come of posing as another compiler.
ParseErrors errors_that_count(const clang::TranslationUnit& unit, const ScanOrder& order) {
  ParseErrors errors = unit.errors();
  std::erase_if(errors, [&](const clang::ParseError& error) {
    return !error.is_fatal && error.is_in_system_header && !is_own_file(order.own_files, error.position.file);
  });
  return errors;
}

void take_probed_constants(const clang::TranslationUnit& unit, const Strings& constants, c::Declarations& found) {
  found.macros = read_probes(unit, constants);
  found.variables.clear();
  for (size_t i = 0; i < constants.size(); ++i) {
    found.macros[i].name = constants[i];
    found.variables.push_back({found.macros[i]});
  }
}

c::Declarations read_as_msvc(const ScanOrder& order, const clang::TranslationUnit& unit, const Strings& constants) {
  c::Declarations found;
  TypeReader types(found, order.own_files, unit);
  read_declarations(own_cursors(types), types, found);
  take_probed_constants(unit, constants, found);
  return found;
}

/// The types and constants as C has them. Nothing if the headers are no C.
c::Declarations read_as_c(const ScanOrder& order, const Strings& constants, Strings& files_read) {
  const clang::TranslationUnit unit = HeaderParser(order, HeaderLanguage::c).parse_with(probes_for(constants));
  files_read = unit.included_files();
  c::Declarations found;
  const auto is_in_probe = [&](const clang::ParseError& error) { return error.position.file == order.source_path; };
  if (!std::ranges::all_of(unit.errors(), is_in_probe)) {
    return found;
  }
  TypeReader types(found, order.own_files, unit);
  for (const CXCursor cursor : own_cursors(types)) {
    read_type_declaration(cursor, types, found);
  }
  take_probed_constants(unit, constants, found);
  return found;
}

void note_unreadable_places(const ParseErrors& errors, const std::vector<CXCursor>& cursors, c::Declarations& found) {
  for (const clang::ParseError& error : errors) {
    const auto reports_it = [&](CXCursor cursor) {
      return clang_isDeclaration(clang_getCursorKind(cursor)) && clang_getCursorKind(cursor) != CXCursor_TypedefDecl &&
             holds_error(cursor, error);
    };
    if (std::ranges::none_of(cursors, reports_it)) {
      found.unreadable.push_back({.name = fmt::format("line {}", error.position.line),
                                  .file = error.position.file,
                                  .line = error.position.line,
                                  .problem = "libclang cannot read it: " + error.message});
    }
  }
}

Scan read_unit(const ScanOrder& order, HeaderParser& parser, const clang::TranslationUnit& unit,
               HeaderLanguage language) {
  Scan scan = {.declarations = {.is_c_alone = language == HeaderLanguage::c}, .files_read = unit.included_files()};
  c::Declarations& found = scan.declarations;
  TypeReader types(found, order.own_files, unit);
  const std::vector<CXCursor> cursors = own_cursors(types);
  const Strings constants = find_constants(cursors, types, found);

  // Each of these needs a parse of its own, which goes on while the declarations are read.
  Strings read_by_others;
  auto values = std::async(std::launch::async, [&] {
    return constants.empty() ? std::vector<c::Macro>()
                             : read_probes(parser.parse_with(probes_for(constants)), constants);
  });
  auto in_c = std::async(std::launch::async, [&] {
    return found.is_c_alone ? c::Declarations() : read_as_c(order, constants, read_by_others);
  });
  read_declarations(cursors, types, found);
  note_unreadable_places(errors_that_count(unit, order), cursors, found);
  const std::vector<c::Macro> evaluated = values.get();
  take_values(found.macros, constants, evaluated);
  take_values(found.variables, constants, evaluated);
  note_where_languages_differ(found, in_c.get());
  if (!order.msvc_triple.empty()) {
    const clang::TranslationUnit by_msvc = parser.parse_as_msvc(unit, probes_for(constants));
    note_where_msvc_differs(found, read_as_msvc(order, by_msvc, constants));
    append(read_by_others, by_msvc.included_files());
  }
  for (const auto& file : read_by_others) {
    append_unique(scan.files_read, file);
  }
  return scan;
}

/// Errors in a header that the real compiler accepts cost only the declarations that they are in.
bool can_be_read(const ParseErrors& errors, const HeaderParser& parser) {
  return errors.empty() ||
         (std::ranges::none_of(errors, &clang::ParseError::is_fatal) && parser.is_accepted_by_compiler());
}

} // namespace

Scan scan_headers(const ScanOrder& order) {
  std::optional<ParseErrors> fewest_errors;
  Strings files_read;
  for (const HeaderLanguage language : {HeaderLanguage::cxx, HeaderLanguage::c}) {
    HeaderParser parser(order, language);
    const clang::TranslationUnit unit = parser.parse();
    ParseErrors errors = errors_that_count(unit, order);
    if (can_be_read(errors, parser)) {
      Scan scan = read_unit(order, parser, unit, language);
      for (const auto& file : files_read) {
        append_unique(scan.files_read, file);
      }
      return scan;
    }
    files_read = unit.included_files();
    // A parse that gave up early has few errors, and says nothing of the language that the header is in.
    if (!fewest_errors || (errors.size() < fewest_errors->size() && !errors.back().is_fatal)) {
      fewest_errors = errors;
    }
    // C might do without the file, and then without some of the functions.
    if (errors.back().message.ends_with("file not found")) {
      break;
    }
  }
  std::string report;
  for (size_t i = 0; i < std::min(fewest_errors->size(), most_errors_shown); ++i) {
    report += (*fewest_errors)[i].report;
  }
  throw Error("{}The headers must parse as C++17 or as C. Check `headers`, `include-dirs` and `defines`, and name any "
              "header that they need and do not include in `include-first`.",
              report);
}

} // namespace orchestrate
