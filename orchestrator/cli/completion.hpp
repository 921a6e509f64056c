#pragma once

#include "support/text.hpp"

/// Shell completion. A shell's script only passes the words typed so far to `orchestrate --complete`.
namespace orchestrate::cli {

inline constexpr std::string_view complete_option = "--complete";

/// What main.cpp has declared for a command.
struct CommandShape {
  struct Option {
    /// With their dashes.
    Strings names;
    bool takes_value = false;
  };

  std::string name;
  std::vector<Option> options;
  /// The name of the words that it takes besides options, or "".
  std::string positional;
  std::vector<CommandShape> commands;
};

/// What the last of the words may become. None leaves it to the shell, which offers files.
Strings completions(const CommandShape& program, const Strings& words);

/// The `completion` command.
int print_completion_script(const std::string& shell);

} // namespace orchestrate::cli
