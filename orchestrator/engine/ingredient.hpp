#pragma once

#include <string>
#include <vector>

namespace orchestrate {

/// One labelled part of a key. `explain` reports the labels whose values changed.
struct Ingredient {
  std::string label;
  std::string value;
  /// The file that the value is the digest of, if any. It must not change while the action runs.
  std::string file = {};
};
using Ingredients = std::vector<Ingredient>;

} // namespace orchestrate
