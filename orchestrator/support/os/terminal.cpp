// Asks about our terminal, and makes pseudo-terminals.

#include "support/os/terminal.hpp"

#include "support/os/process.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>

namespace orchestrate::os {
namespace {

/// We write it after the program's text. A launcher's daemon may keep the terminal open, so there is no end to wait
/// for.
constexpr std::string_view end_mark("\0end of output\0", 15);

std::string read_until_end_mark(int descriptor) {
  std::string text;
  std::array<char, 4096> chunk{};
  while (true) {
    const size_t searched = text.size() - std::min(text.size(), end_mark.size());
    const ssize_t count = read(descriptor, chunk.data(), chunk.size());
    if (count <= 0 && (count == 0 || errno != EINTR)) {
      return text;
    }
    text.append(chunk.data(), std::max<ssize_t>(count, 0));
    if (const size_t end = text.find(end_mark, searched); end != std::string::npos) {
      return text.substr(0, end);
    }
  }
}

} // namespace

size_t terminal_width() {
  constexpr size_t usual_width = 80;
  winsize size{};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 || variable("TERM") == "dumb") {
    return 0;
  }
  // A pseudo-terminal that nobody has given a size reports 0.
  return size.ws_col > 0 ? size.ws_col : usual_width;
}

bool shows_colour() { return terminal_width() > 0 && variable("NO_COLOR").empty(); }

CapturingTerminal::CapturingTerminal() : our_end_(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC)) {
  std::array<char, 64> name{};
  if (!our_end_ || unlockpt(our_end_.get()) != 0 || ptsname_r(our_end_.get(), name.data(), name.size()) != 0) {
    return;
  }
  program_end_ = Descriptor(open(name.data(), O_RDWR | O_NOCTTY | O_CLOEXEC));
  // Raw, so that line ends arrive as they were written.
  termios settings{};
  if (!program_end_ || tcgetattr(program_end_.get(), &settings) != 0) {
    return;
  }
  cfmakeraw(&settings);
  tcsetattr(program_end_.get(), TCSANOW, &settings);
  text_ = std::async(std::launch::async, read_until_end_mark, our_end_.get());
}

CapturingTerminal::~CapturingTerminal() {
  if (text_.valid()) {
    finish();
  }
}

std::string CapturingTerminal::finish() {
  for (std::string_view rest = end_mark; !rest.empty();) {
    const ssize_t count = write(program_end_.get(), rest.data(), rest.size());
    if (count < 0 && errno != EINTR) {
      break;
    }
    rest.remove_prefix(std::max<ssize_t>(count, 0));
  }
  program_end_ = Descriptor();
  return text_.get();
}

} // namespace orchestrate::os
