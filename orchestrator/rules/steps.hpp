#pragma once

#include "rules/compiling.hpp"

/// The rule for a `step`.
namespace orchestrate::rules {

/// The pack of each step that has run.
using StepResults = std::map<std::string, std::string>;

/// Fills in `Context::steps`, and adds an action for each step that has no result.
void add_steps(Context& context, const StepResults& results);

/// See `step_graph`.
void add_steps_that_can_run(Context& context, const StepResults& results);

/// Lets an action read what these steps make: it is offered their files, or waits for those that have not run.
void offer_step_files(const Context& context, const Strings& steps, std::vector<Input>& inputs,
                      std::map<std::string, Input>& offered);

} // namespace orchestrate::rules
