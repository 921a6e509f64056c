#pragma once

#include "build/workspace.hpp"

namespace orchestrate {

/// For the commands that work on every line by default: the majors that --cuda names, or without it
/// all the registered ones. ORCHESTRATE_CUDA has no say.
inline std::vector<int> all_or_chosen_majors(const Strings& cuda, const std::vector<int>& registered) {
  if (cuda.empty()) {
    return registered;
  }
  Observer observer;
  return chosen_majors(cuda, registered, observer);
}

} // namespace orchestrate
