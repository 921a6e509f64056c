// Look-ups among an action's inputs.

#include "engine/action.hpp"

namespace orchestrate {

const Input* Action::find_input(const std::string& text) const {
  for (const Input& input : inputs) {
    if (input.text() == text) {
      return &input;
    }
  }
  return nullptr;
}

std::vector<const Input*> Action::prerequisites() const {
  std::vector<const Input*> all;
  for (const Input& input : inputs) {
    all.push_back(&input);
  }
  for (const auto& [path, input] : offered) {
    all.push_back(&input);
  }
  return all;
}

} // namespace orchestrate
