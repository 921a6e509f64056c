// Parses a library's headers, and walks over what they declare.

#include "bindgen/scan/scanner.hpp"

#include "bindgen/scan/function_reader.hpp"
#include "bindgen/scan/macros.hpp"
#include "bindgen/scan/types.hpp"
#include "support/error.hpp"
#include "support/os/files.hpp"

#include <future>
#include <map>
#include <set>

namespace orchestrate {
namespace {

/// The declarations at file scope, with `extern "C"` blocks opened.
void flatten(CXCursor parent, std::vector<CXCursor>& into) {
  for (const CXCursor child : clang::children(parent)) {
    if (clang_getCursorKind(child) == CXCursor_LinkageSpec) {
      flatten(child, into);
    } else {
      into.push_back(child);
    }
  }
}

void read_declarations(const std::vector<CXCursor>& cursors, TypeReader& types, c::Declarations& found) {
  std::set<const void*> functions_seen;
  for (const CXCursor cursor : cursors) {
    switch (clang_getCursorKind(cursor)) {
    case CXCursor_FunctionDecl:
      if (functions_seen.insert(clang_getCanonicalCursor(cursor).data[0]).second) {
        found.functions.push_back(read_function(types, cursor));
      }
      break;
    case CXCursor_TypedefDecl:
    case CXCursor_TypeAliasDecl: found.typedefs.push_back(types.read(clang_getCursorType(cursor))); break;
    case CXCursor_EnumDecl:
    case CXCursor_StructDecl:
    case CXCursor_UnionDecl:
      if (clang_Cursor_isNull(clang_getSpecializedCursorTemplate(cursor))) {
        types.read(clang_getCursorType(cursor));
      }
      break;
    case CXCursor_VarDecl: found.variables.push_back(types.describe(cursor)); break;
    default: break;
    }
  }
}

struct FoundMacro {
  c::Macro macro;
  bool may_have_value = false;
};

/// The macros that have a body, by name. A later definition replaces an earlier one.
std::map<std::string, FoundMacro> find_macros(const std::vector<CXCursor>& cursors, const clang::TranslationUnit& unit,
                                              TypeReader& types) {
  std::map<std::string, FoundMacro> macros;
  for (const CXCursor cursor : cursors) {
    if (clang_getCursorKind(cursor) != CXCursor_MacroDefinition) {
      continue;
    }
    const Strings tokens = unit.tokens(cursor);
    if (tokens.size() > 1) {
      const Strings body(tokens.begin() + 1, tokens.end());
      macros[tokens[0]] = {.macro = {types.describe(cursor)},
                           .may_have_value = !clang_Cursor_isMacroFunctionLike(cursor) && could_be_expression(body)};
    }
  }
  return macros;
}

} // namespace

Scan scan_headers(const std::string& source_path, const Strings& own_files, const Strings& clang_arguments) {
  const std::string source = os::read_file(source_path).value();
  const clang::TranslationUnit unit(source_path, source, clang_arguments,
                                    CXTranslationUnit_DetailedPreprocessingRecord);
  if (const std::string errors = unit.errors(); !errors.empty()) {
    throw Error("{}The headers must parse as C++17. Check `headers`, `include-dirs` and `defines`.", errors);
  }
  std::vector<CXCursor> cursors;
  flatten(unit.root(), cursors);

  Scan scan = {.files_read = unit.included_files()};
  c::Declarations& found = scan.declarations;
  TypeReader types(found, own_files, unit.pointer_size());
  for (const CXCursor cursor : cursors) {
    if (clang_getCursorKind(cursor) == CXCursor_TypedefDecl || clang_getCursorKind(cursor) == CXCursor_TypeAliasDecl) {
      types.note_typedef(cursor);
    }
  }
  std::erase_if(cursors, [&](CXCursor cursor) {
    return clang_getCursorKind(cursor) == CXCursor_MacroExpansion || !types.is_own(cursor);
  });
  if (cursors.size() > most_declarations) {
    throw Error("the headers hold {} declarations, past the limit of {} for one library; split it with `declared-in`",
                cursors.size(), most_declarations);
  }

  std::map<std::string, FoundMacro> macros = find_macros(cursors, unit, types);
  std::vector<c::Macro*> candidates;
  for (auto& [name, entry] : macros) {
    if (entry.may_have_value) {
      candidates.push_back(&entry.macro);
    }
  }
  // The macros need a parse of their own, which goes on while the declarations are read.
  auto evaluated =
      std::async(std::launch::async, [&] { evaluate_macros(source_path, source, clang_arguments, candidates); });
  read_declarations(cursors, types, found);
  evaluated.get();
  for (auto& [name, entry] : macros) {
    found.macros.push_back(std::move(entry.macro));
  }
  return scan;
}

} // namespace orchestrate
