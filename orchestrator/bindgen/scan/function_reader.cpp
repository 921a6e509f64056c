// Reads functions and variables, and looks into those that the header defines to see what they need from the library.

#include "bindgen/scan/function_reader.hpp"

#include "bindgen/scan/nearby_comments.hpp"

#include <set>

namespace orchestrate {
namespace {

/// The body of an `extern inline` function is only a hint; the library has the real one.
bool is_defined(CXCursor function) {
  const CXCursor definition = clang_getCursorDefinition(function);
  return !clang_Cursor_isNull(definition) &&
         !(clang_Cursor_isFunctionInlined(definition) && clang_Cursor_getStorageClass(definition) == CX_SC_Extern);
}

/// libclang has no query for this, and an `__asm__` label hides it in the symbol. But the USR of a function with
/// C++ linkage goes on to its parameters, after a '#'.
bool is_extern_c(CXCursor function) { return clang::text(clang_getCursorUSR(function)).find('#') == std::string::npos; }

/// Functions and external variables, apart from what the compiler and the C library provide.
bool needs_linking(TypeReader& types, CXCursor target) {
  const CXCursorKind kind = clang_getCursorKind(target);
  return (kind == CXCursor_FunctionDecl ||
          (kind == CXCursor_VarDecl && clang_getCursorLinkage(target) == CXLinkage_External)) &&
         (types.is_own(target) || !clang_Location_isInSystemHeader(clang_getCursorLocation(target))) &&
         !clang::name_of(target).starts_with("__builtin_");
}

/// Follows calls through the functions that the header defines, and collects those that it does not.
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

bool same_layout(CXType a, CXType b) {
  a = clang_getCanonicalType(a);
  b = clang_getCanonicalType(b);
  return a.kind == b.kind &&
         (a.kind == CXType_Pointer || clang_equalTypes(clang_getUnqualifiedType(a), clang_getUnqualifiedType(b)));
}

/// Whether the argument is the parameter itself. libclang shows the reading of a variable as an unexposed
/// expression.
bool passes_unchanged(CXCursor argument, CXCursor parameter) {
  return clang_getCursorKind(argument) == CXCursor_UnexposedExpr &&
         clang_equalCursors(clang_getCursorReferenced(argument), parameter) &&
         same_layout(clang_getCursorType(argument), clang_getCursorType(parameter));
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
  const int count = clang_Cursor_getNumArguments(definition);
  if (clang_getCursorKind(statement) != CXCursor_CallExpr || clang_Cursor_getNumArguments(statement) != count ||
      is_defined(clang_getCursorReferenced(statement)) ||
      !same_layout(clang_getCursorType(statement), clang_getCursorResultType(definition))) {
    return false;
  }
  for (int i = 0; i < count; ++i) {
    if (!passes_unchanged(clang_Cursor_getArgument(statement, i), clang_Cursor_getArgument(definition, i))) {
      return false;
    }
  }
  return true;
}

/// CUDA's headers define `__device__` and its kin as nothing, unless they are defined already, as the scanner does.
bool is_device_code(CXCursor declaration) {
  Strings spaces;
  for (const CXCursor child : clang::children(declaration)) {
    if (clang_getCursorKind(child) == CXCursor_AnnotateAttr) {
      spaces.push_back(clang::name_of(child));
    }
  }
  return contains(spaces, "cuda-global") || (contains(spaces, "cuda-device") && !contains(spaces, "cuda-host"));
}

std::string problem_of_function(CXCursor function) {
  if (is_device_code(function)) {
    return "it runs on the device; declare a host function that launches a kernel";
  }
  if (clang_getFunctionTypeCallingConv(clang_getCursorType(function)) != CXCallingConv_C) {
    return "it has another calling convention than the platform's";
  }
  if (clang_getCursorAvailability(function) == CXAvailability_NotAvailable) {
    return "it is deleted, or marked as unavailable";
  }
  return "";
}

} // namespace

c::Variable read_variable(TypeReader& types, CXCursor cursor) {
  c::Variable variable;
  static_cast<c::Declaration&>(variable) = types.describe(cursor);
  variable.type = types.read(clang_getCursorType(cursor));
  if (!variable.problem.empty()) {
    return variable;
  }
  const CXCursor definition = clang_getCursorDefinition(cursor);
  const bool has_value =
      !clang_Cursor_isNull(definition) && !clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(definition));
  if (is_device_code(cursor)) {
    variable.problem = "it lies on the device";
  } else if (has_value && variable.type->is_constant()) {
    std::set<std::string> visited;
    Strings needed;
    find_callees(types, definition, visited, needed);
    if (!needed.empty()) {
      variable.problem = "its value needs the address of " + needed.front();
    }
  } else if (clang_getCursorLinkage(cursor) == CXLinkage_External) {
    variable.symbol = clang::text(clang_Cursor_getMangling(cursor));
  } else {
    variable.problem = "it is static and not const, so the library has a copy of its own";
  }
  return variable;
}

c::Function read_function(TypeReader& types, CXCursor cursor) {
  c::Function function;
  static_cast<c::Declaration&>(function) = types.describe(cursor);
  function.result = types.read(clang_getCursorResultType(cursor));
  const Strings comments = parameter_comments(cursor, types.unit());
  for (int i = 0; i < clang_Cursor_getNumArguments(cursor); ++i) {
    const CXCursor parameter = clang_Cursor_getArgument(cursor, i);
    function.parameters.push_back(types.read_parameter(clang_getCursorType(parameter)));
    function.parameters.back().name = clang::name_of(parameter);
    function.parameters.back().comment = comments[i];
  }
  function.symbol = clang::text(clang_Cursor_getMangling(cursor));
  function.is_extern_c = is_extern_c(cursor);
  if (function.problem.empty()) {
    function.problem = problem_of_function(cursor);
  }
  function.is_variadic = clang_Cursor_isVariadic(cursor);
  function.is_inline = is_defined(cursor);
  if (function.is_inline) {
    std::set<std::string> visited;
    find_callees(types, clang_getCursorDefinition(cursor), visited, function.callees);
    function.only_forwards = function.callees.size() == 1 && only_forwards(clang_getCursorDefinition(cursor));
  }
  return function;
}

} // namespace orchestrate
