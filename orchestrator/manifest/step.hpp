#pragma once

#include "manifest/features.hpp"

namespace orchestrate {

/// A `step` table: a command that generates sources. docs/steps.md describes each field under its key.
struct Step {
  /// Stands for the folder to write to, in `command`.
  static constexpr const char* output_word = "{out}";

  std::string name;
  Location location;
  Condition when;
  Strings command;
  Strings inputs;
  Strings outputs;
  Strings variables;
  /// Other steps, as they were written.
  std::vector<Node> uses;

  /// "{name}": what stands for its folder in other tables.
  std::string word() const { return "{" + name + "}"; }
};

/// `table` is for one major.
Step read_step(const Node& table);

} // namespace orchestrate
