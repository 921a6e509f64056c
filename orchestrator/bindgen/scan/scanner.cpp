#include "bindgen/scan/scanner.hpp"

#include "bindgen/scan/macros.hpp"
#include "bindgen/scan/types.hpp"
#include "support/error.hpp"
#include "support/os/files.hpp"

#include <future>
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

/// The body of an `extern inline` function is only a hint; the library has the real one.
bool is_defined(CXCursor function) {
  const CXCursor definition = clang_getCursorDefinition(function);
  return !clang_Cursor_isNull(definition) &&
         !(clang_Cursor_isFunctionInlined(definition) && clang_Cursor_getStorageClass(definition) == CX_SC_Extern);
}

/// Functions and external variables, apart from what the compiler and the C library provide.
bool needs_linking(TypeReader& types, CXCursor target) {
  const CXCursorKind kind = clang_getCursorKind(target);
  return (kind == CXCursor_FunctionDecl ||
          (kind == CXCursor_VarDecl && clang_getCursorLinkage(target) == CXLinkage_External)) &&
         (types.is_own(target) || !clang_Location_isInSystemHeader(clang_getCursorLocation(target))) &&
         !clang::name_of(target).starts_with("__builtin_");
}

void find_callees(TypeReader& types, CXCursor cursor, std::set<std::string>& visited, Strings& callees) {
  for (const CXCursor child : clang::children(cursor)) {
    const CXCursor target = clang_getCursorReferenced(child);
    if (clang_getCursorKind(child) == CXCursor_DeclRefExpr && needs_linking(types, target) &&
        visited.insert(clang::text(clang_getCursorUSR(target))).second) {
      if (is_defined(target)) {
        find_callees(types, clang_getCursorDefinition(target), visited, callees);
      } else {
        callees.push_back(clang::name_of(target));
      }
    }
    find_callees(types, child, visited, callees);
  }
}

/// Whether the body is `return callee(parameters in order);` and no argument changes its layout.
bool only_forwards(CXCursor definition) {
  CXCursor statement = clang::children(definition).back();
  while (clang_getCursorKind(statement) == CXCursor_CompoundStmt ||
         clang_getCursorKind(statement) == CXCursor_ReturnStmt) {
    const auto inside = clang::children(statement);
    if (inside.size() != 1) {
      return false;
    }
    statement = inside[0];
  }
  const auto same_layout = [](CXType a, CXType b) {
    a = clang_getCanonicalType(a);
    b = clang_getCanonicalType(b);
    return a.kind == b.kind &&
           (a.kind == CXType_Pointer || clang_equalTypes(clang_getUnqualifiedType(a), clang_getUnqualifiedType(b)));
  };
  const int count = clang_Cursor_getNumArguments(definition);
  bool forwards = clang_getCursorKind(statement) == CXCursor_CallExpr &&
                  clang_Cursor_getNumArguments(statement) == count &&
                  !is_defined(clang_getCursorReferenced(statement)) &&
                  same_layout(clang_getCursorType(statement), clang_getCursorResultType(definition));
  for (int i = 0; forwards && i < count; ++i) {
    const CXCursor argument = clang_Cursor_getArgument(statement, i);
    const CXCursor parameter = clang_Cursor_getArgument(definition, i);
    forwards = clang_getCursorKind(argument) == CXCursor_UnexposedExpr &&
               clang_equalCursors(clang_getCursorReferenced(argument), parameter) &&
               same_layout(clang_getCursorType(argument), clang_getCursorType(parameter));
  }
  return forwards;
}

c::Function read_function(TypeReader& types, CXCursor cursor) {
  c::Function function;
  static_cast<c::Declaration&>(function) = types.describe(cursor);
  function.result = types.read(clang_getCursorResultType(cursor));
  for (int i = 0; i < clang_Cursor_getNumArguments(cursor); ++i) {
    const CXCursor parameter = clang_Cursor_getArgument(cursor, i);
    function.parameters.push_back(types.read_parameter(clang_getCursorType(parameter)));
    function.parameters.back().name = clang::name_of(parameter);
  }
  function.symbol = clang::text(clang_Cursor_getMangling(cursor));
  function.has_c_linkage = !function.symbol.starts_with("_Z");
  function.is_variadic = clang_Cursor_isVariadic(cursor);
  function.is_inline = is_defined(cursor);
  if (function.is_inline) {
    std::set<std::string> visited;
    find_callees(types, clang_getCursorDefinition(cursor), visited, function.callees);
    function.only_forwards = function.callees.size() == 1 && only_forwards(clang_getCursorDefinition(cursor));
  }
  return function;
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

  Scan scan = {{}, unit.included_files()};
  c::Declarations& found = scan.declarations;
  TypeReader types(found, own_files);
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

  std::map<std::string, std::pair<c::Macro, bool>> macros;
  for (const CXCursor cursor : cursors) {
    const bool is_macro = clang_getCursorKind(cursor) == CXCursor_MacroDefinition;
    if (const Strings tokens = is_macro ? unit.tokens(cursor) : Strings(); tokens.size() > 1) {
      macros[tokens[0]] = {c::Macro{types.describe(cursor), "", c::Macro::Value::none, ""},
                           !clang_Cursor_isMacroFunctionLike(cursor) &&
                               could_be_expression(Strings(tokens.begin() + 1, tokens.end()))};
    }
  }
  std::vector<c::Macro*> candidates;
  for (auto& [name, macro] : macros) {
    if (macro.second) {
      candidates.push_back(&macro.first);
    }
  }
  // The macros need a parse of their own, which goes on while the declarations are read.
  auto evaluated =
      std::async(std::launch::async, [&] { evaluate_macros(source_path, source, clang_arguments, candidates); });
  read_declarations(cursors, types, found);
  evaluated.get();
  for (auto& [name, macro] : macros) {
    found.macros.push_back(std::move(macro.first));
  }
  return scan;
}

} // namespace orchestrate
