// Checks guessed outputs against the evidence.

#include "bindgen/model/contradictions.hpp"

#include "bindgen/model/evidence.hpp"
#include "bindgen/model/inference.hpp"

#include <fmt/core.h>

namespace orchestrate::model {

Strings withdraw_contradicted_guesses(Function& function, Types& types) {
  Strings warnings;
  for (size_t i = 0; i < function.parameters.size(); ++i) {
    Parameter& parameter = function.parameters[i];
    if (!parameter.is_unchecked || parameter.kind != Parameter::Kind::single ||
        parameter.direction != Parameter::Direction::out) {
      continue;
    }
    Evidence evidence = evidence_for(function, i);
    // A struct stays a parameter, so the caller can still fill it in.
    if (parameter.value.scalar == Scalar::record && evidence.direction == ParameterDoc::Direction::in_out) {
      evidence.direction = ParameterDoc::Direction::out;
    }
    const std::string objection = objection_to_output(evidence);
    if (objection.empty()) {
      continue;
    }
    const bool is_inferred = parameter.source == Parameter::Source::guess;
    warnings.push_back(fmt::format(
        "{} takes '{}' of {} for one output, but by the header it is {}{}. {}",
        is_inferred ? "`infer`" : "a guessed rule", parameter.name, function.name, objection,
        evidence.comment.empty() ? "" : ": " + evidence.quoted(),
        is_inferred ? "It stays a plain pointer; say what it is in a rule, such as `returns`, `arrays` or `raw`."
                    : "Correct the rule, or remove its `# guess` if it is right."));
    if (is_inferred) {
      parameter = parameter_from_type(parameter.name, *parameter.type, types);
    }
  }
  return warnings;
}

} // namespace orchestrate::model
