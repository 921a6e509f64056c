// The one traversal of an action that both its key and its explanation come from.

#include "engine/key.hpp"

namespace orchestrate {

Ingredients key_ingredients(const Graph& graph, const Action& action, const Artifacts& artifacts) {
  Ingredients all = graph.ingredients;
  // Raise this whenever records change shape, or older ones may lack something that a command read.
  all.push_back(Ingredient::setting("the format of records", "2"));
  all.insert(all.end(), action.ingredients.begin(), action.ingredients.end());
  if (const Command* command = action.command()) {
    const Strings arguments(command->argv.begin() + 1, command->argv.end());
    all.push_back({.kind = Ingredient::Kind::arguments, .value = display_command(arguments)});
    for (const auto& [name, value] : command->environment) {
      add_once(all, Ingredient::variable(name, value));
    }
  }
  for (const Input& input : action.inputs) {
    all.push_back({.kind = Ingredient::Kind::file, .name = input.text(), .value = artifacts.require(input).digest});
  }
  Strings outputs;
  for (const OutputPath& output : action.outputs) {
    outputs.push_back(output.text);
  }
  all.push_back(Ingredient::setting("outputs", display_command(outputs)));
  return all;
}

} // namespace orchestrate
