// Evaluates constants by having the compiler initialise variables, the probes, with them.

#include "bindgen/scan/constants.hpp"

#include <fmt/core.h>

#include <set>

namespace orchestrate {
namespace {

using Value = c::Constant::Value;

/// A probe is named with this, then a letter, then the position of its constant. The letter is `e` for the expansion,
/// `t` for the type, `d` for whether a double holds it, and `n`, `a` or `s` for the value as a number, an address or a
/// string.
constexpr std::string_view probe_prefix = "orchestrate_probe_";

struct Evaluated {
  Value kind = Value::none;
  std::string value;
};

std::string evaluated_integer(CXEvalResult result) {
  if (clang_EvalResult_isUnsignedInt(result)) {
    return std::to_string(clang_EvalResult_getAsUnsigned(result));
  }
  return std::to_string(clang_EvalResult_getAsLongLong(result));
}

Evaluated evaluate(CXCursor variable) {
  const std::unique_ptr<void, decltype(&clang_EvalResult_dispose)> result(clang_Cursor_Evaluate(variable),
                                                                          clang_EvalResult_dispose);
  if (!result) {
    return {};
  }
  switch (clang_EvalResult_getKind(result.get())) {
  case CXEval_Int: return {.kind = Value::integer, .value = evaluated_integer(result.get())};
  case CXEval_Float:
    return {.kind = Value::floating, .value = fmt::format("{}", clang_EvalResult_getAsDouble(result.get()))};
  case CXEval_StrLiteral: return {.kind = Value::string, .value = clang_EvalResult_getAsStr(result.get())};
  default: return {};
  }
}

/// libclang gives at most 64 bits of a number, and a string's bytes up to the first NUL.
std::string why_inexact(const c::Constant& constant, CXType type, bool fits_double) {
  if (constant.kind != Value::string) {
    const bool is_exact = clang_Type_getSizeOf(type) <= 8 || (constant.kind == Value::floating && fits_double);
    return is_exact ? "" : "its type has more than 64 bits";
  }
  const bool is_array = type.kind == CXType_ConstantArray;
  if (clang_Type_getSizeOf(is_array ? clang_getArrayElementType(type) : clang_getPointeeType(type)) != 1) {
    return "it is a string of wide characters";
  }
  return is_array && clang_getArraySize(type) != std::ssize(constant.value) + 1 ? "it is a string with a NUL in it"
                                                                                : "";
}

} // namespace

bool could_be_expression(const Strings& tokens) {
  int depth = 0;
  for (const auto& token : tokens) {
    if (token == "(" || token == "[") {
      ++depth;
    } else if (token == ")" || token == "]") {
      --depth;
    }
    if (depth < 0 || (depth == 0 && token == ",") || contains(Strings{"{", "}", ";", "_Pragma"}, token)) {
      return false;
    }
  }
  return depth == 0 && !tokens.empty();
}

std::string probes_for(const Strings& names) {
  // What depends on where or when it is expanded is no constant.
  std::string probes = "#undef __LINE__\n#undef __FILE__\n#undef __FILE_NAME__\n#undef __BASE_FILE__\n"
                       "#undef __COUNTER__\n#undef __INCLUDE_LEVEL__\n"
                       "#undef __DATE__\n#undef __TIME__\n#undef __TIMESTAMP__\n"
                       "#define ORCHESTRATE_QUOTE(...) #__VA_ARGS__\n"
                       "#define ORCHESTRATE_EXPAND(...) ORCHESTRATE_QUOTE(__VA_ARGS__)\n";
  // Expansions first: they always parse.
  for (size_t i = 0; i < names.size(); ++i) {
    probes += fmt::format("const char* {}e{} = ORCHESTRATE_EXPAND({});\n", probe_prefix, i, names[i]);
  }
  for (size_t i = 0; i < names.size(); ++i) {
    probes += fmt::format("__typeof__(({2}))* {0}t{1};\n"
                          "const int {0}d{1} = ({2}) == (double)({2});\n"
                          "const __auto_type {0}n{1} = ({2});\n"
                          "const unsigned long long {0}a{1} = (unsigned long long)(const void*)({2});\n"
                          "const char* {0}s{1} = {2};\n",
                          probe_prefix, i, names[i]);
  }
  return probes;
}

std::vector<c::Macro> read_probes(const clang::TranslationUnit& unit, const Strings& names) {
  std::set<std::pair<std::string, int>> lines_in_error;
  for (const clang::ParseError& error : unit.errors()) {
    lines_in_error.emplace(error.position.file, error.position.line);
  }
  std::vector<c::Macro> constants(names.size());
  std::vector<CXType> types(names.size());
  std::vector<bool> fit_double(names.size());
  for (const CXCursor cursor : clang::children(unit.root())) {
    const std::string variable = clang_getCursorKind(cursor) == CXCursor_VarDecl ? clang::name_of(cursor) : "";
    if (!variable.starts_with(probe_prefix) || clang_isInvalidDeclaration(cursor)) {
      continue;
    }
    if (const clang::Position position = clang::position_of(cursor);
        lines_in_error.contains({position.file, position.line})) {
      continue;
    }
    const char letter = variable[probe_prefix.size()];
    const size_t index = std::stoul(variable.substr(probe_prefix.size() + 1));
    c::Macro& constant = constants.at(index);
    if (letter == 'e') {
      constant.expansion = evaluate(cursor).value;
    } else if (letter == 't') {
      types[index] = clang_getPointeeType(clang_getCanonicalType(clang_getCursorType(cursor)));
    } else if (letter == 'd') {
      fit_double[index] = evaluate(cursor).value == "1";
    } else if (constant.kind == Value::none) {
      Evaluated evaluated = evaluate(cursor);
      constant.kind = evaluated.kind;
      constant.value = std::move(evaluated.value);
    }
  }
  for (size_t i = 0; i < constants.size(); ++i) {
    if (constants[i].kind != Value::none) {
      constants[i].problem = why_inexact(constants[i], types[i], fit_double[i]);
    }
    if (!constants[i].problem.empty()) {
      constants[i].kind = Value::none;
    }
  }
  return constants;
}

} // namespace orchestrate
