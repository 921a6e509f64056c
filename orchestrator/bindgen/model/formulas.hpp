#pragma once

#include "bindgen/model/types.hpp"

#include <span>

/// The C expressions in a recipe, as steps that the runtime can compute.
namespace orchestrate::model {

struct ParsedFormula {
  /// Empty if there is a problem.
  Formula formula;
  std::string problem;
};

/// Names are those of the parameters, and then of the library's enumerators and macros.
ParsedFormula parse_formula(const std::string& text, std::span<const Parameter> parameters, const Types& types);

/// The position of the parameter `n`, if the formula is `vector(n, increment)` and the increment does not use `n`.
std::optional<size_t> count_of_vector(const Formula& formula);

} // namespace orchestrate::model
