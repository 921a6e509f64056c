// Evaluates macros by having the compiler initialise variables, the probes, with them.

#include "bindgen/scan/macros.hpp"

#include <fmt/core.h>

namespace orchestrate {
namespace {

/// A probe is named with this, then a letter, then the position of its macro. The letter is `e` for the
/// expansion, and `n`, `a` or `s` for the value as a number, an address or a string.
constexpr std::string_view probe_prefix = "orchestrate_probe_";

struct Evaluated {
  c::Macro::Value kind = c::Macro::Value::none;
  std::string value;
};

std::string evaluated_integer(CXEvalResult result) {
  if (clang_EvalResult_isUnsignedInt(result)) {
    return std::to_string(clang_EvalResult_getAsUnsigned(result));
  }
  return std::to_string(clang_EvalResult_getAsLongLong(result));
}

Evaluated evaluate(CXCursor variable) {
  if (clang_isInvalidDeclaration(variable)) {
    return {};
  }
  const std::unique_ptr<void, decltype(&clang_EvalResult_dispose)> result(clang_Cursor_Evaluate(variable),
                                                                          clang_EvalResult_dispose);
  if (!result) {
    return {};
  }
  switch (clang_EvalResult_getKind(result.get())) {
  case CXEval_Int: return {.kind = c::Macro::Value::integer, .value = evaluated_integer(result.get())};
  case CXEval_Float:
    return {.kind = c::Macro::Value::floating, .value = fmt::format("{}", clang_EvalResult_getAsDouble(result.get()))};
  case CXEval_StrLiteral: return {.kind = c::Macro::Value::string, .value = clang_EvalResult_getAsStr(result.get())};
  default: return {};
  }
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

void evaluate_macros(const std::string& name, const std::string& source, Strings arguments,
                     const std::vector<c::Macro*>& candidates) {
  if (candidates.empty()) {
    return;
  }
  std::string probes = source + "#define ORCHESTRATE_QUOTE(...) #__VA_ARGS__\n"
                                "#define ORCHESTRATE_EXPAND(...) ORCHESTRATE_QUOTE(__VA_ARGS__)\n";
  // Expansions first: they always parse. Then the value, as a number, an address or a string.
  for (size_t i = 0; i < candidates.size(); ++i) {
    probes += fmt::format("const char* {}e{} = ORCHESTRATE_EXPAND({});\n", probe_prefix, i, candidates[i]->name);
  }
  for (size_t i = 0; i < candidates.size(); ++i) {
    probes += fmt::format("const auto {0}n{1} = ({2});\n"
                          "const unsigned long long {0}a{1} = (unsigned long long)(const void*)({2});\n"
                          "const char* {0}s{1} = {2};\n",
                          probe_prefix, i, candidates[i]->name);
  }
  append(arguments, {"-ferror-limit=0", "-fno-spell-checking"});
  const clang::TranslationUnit unit(name, probes, arguments,
                                    CXTranslationUnit_SkipFunctionBodies | CXTranslationUnit_KeepGoing);
  for (const CXCursor cursor : clang::children(unit.root())) {
    if (clang_getCursorKind(cursor) != CXCursor_VarDecl) {
      continue;
    }
    const std::string variable = clang::name_of(cursor);
    if (!variable.starts_with(probe_prefix)) {
      continue;
    }
    c::Macro& macro = *candidates.at(std::stoul(variable.substr(probe_prefix.size() + 1)));
    Evaluated evaluated = evaluate(cursor);
    if (variable[probe_prefix.size()] == 'e') {
      macro.expansion = std::move(evaluated.value);
    } else if (macro.kind == c::Macro::Value::none) {
      macro.kind = evaluated.kind;
      macro.value = std::move(evaluated.value);
    }
  }
}

} // namespace orchestrate
