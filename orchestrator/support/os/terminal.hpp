#pragma once

#include "support/os/files.hpp"

#include <future>

/// The terminal that we write to, and those that commands write to.
namespace orchestrate::os {

/// The width of stderr, or 0 when it is no terminal.
size_t terminal_width();

/// Whether stderr is a terminal, and NO_COLOR is not set.
bool shows_colour();

/// Collects what a program writes, while the program takes it for a terminal. That is the one way to have every
/// compiler colour its messages: nvcc has no flag for it.
class CapturingTerminal {
public:
  /// False afterwards if the system has no pseudo-terminal to give.
  CapturingTerminal();
  CapturingTerminal(const CapturingTerminal&) = delete;
  ~CapturingTerminal();

  explicit operator bool() const { return text_.valid(); }
  int descriptor() const { return program_end_.get(); }
  /// All that has been written. Call it once, after the program has ended.
  std::string finish();

private:
  Descriptor our_end_;
  Descriptor program_end_;
  std::future<std::string> text_;
};

} // namespace orchestrate::os
