// Asks about the terminal, for the progress line.

#include "support/os/process.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

namespace orchestrate::os {

size_t terminal_width() {
  constexpr size_t usual_width = 80;
  winsize size{};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 || variable("TERM") == "dumb") {
    return 0;
  }
  // A pseudo-terminal that nobody has given a size reports 0.
  return size.ws_col > 0 ? size.ws_col : usual_width;
}

} // namespace orchestrate::os
