#pragma once

#include "support/text.hpp"

namespace orchestrate::propose {

/// One line of a proposed table.
struct Entry {
  /// Both as TOML.
  std::string key;
  std::string value;
  /// What the guess rests on. Empty for what is no guess.
  std::string evidence = {};

  std::string line() const { return key + " = " + value + (evidence.empty() ? "" : "  # guess: " + evidence) + "\n"; }
};

using Entries = std::vector<Entry>;

/// A TOML list of strings.
std::string list_of(const Strings& items);

} // namespace orchestrate::propose
