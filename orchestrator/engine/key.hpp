#pragma once

#include "engine/artifacts.hpp"
#include "engine/graph.hpp"

namespace orchestrate {

/// All that is known to decide an action's outputs before it runs. The key is the digest of this list, and `explain`
/// compares the same list. Its inputs must have been made; a source that cannot be read is an Error.
Ingredients key_ingredients(const Graph& graph, const Action& action, const Artifacts& artifacts);

} // namespace orchestrate
