// Writes messages and the status line to stderr, from any thread.

#include "support/log.hpp"

#include "support/os/terminal.hpp"

#include <fmt/core.h>

#include <cstdio>
#include <mutex>

namespace orchestrate::log {
namespace {

constexpr int red = 31;
constexpr int magenta = 35;

struct Console {
  /// An empty line clears the status.
  void show_status(std::string_view line) {
    if (status_shown || !line.empty()) {
      // Goes back to the start of the line, and erases it.
      std::fputs(fmt::format("\r\x1b[K{}", line).c_str(), stderr);
    }
    status_shown = !line.empty();
  }

  std::mutex mutex;
  Verbosity verbosity = Verbosity::normal;
  bool status_shown = false;
};

Console& console() {
  static Console instance;
  return instance;
}

/// As compilers show theirs: `colour` is a code of the terminal's.
std::string label(std::string_view word, int colour) {
  return os::shows_colour() ? fmt::format("\x1b[1;{}m{}:\x1b[0m ", colour, word) : fmt::format("{}: ", word);
}

void write(Verbosity least, std::string_view prefix, std::string_view message) {
  const std::scoped_lock lock(console().mutex);
  if (console().verbosity >= least) {
    console().show_status("");
    const std::string line = fmt::format("{}{}\n", prefix, message);
    std::fwrite(line.data(), 1, line.size(), stderr);
  }
}

} // namespace

void set_verbosity(Verbosity verbosity) { console().verbosity = verbosity; }

std::string error_label() { return label("error", red); }

void detail(std::string_view message) { write(Verbosity::verbose, "", message); }
void info(std::string_view message) { write(Verbosity::normal, "", message); }
void warning(std::string_view message) { write(Verbosity::quiet, label("warning", magenta), message); }
void error(std::string_view message) { write(Verbosity::quiet, error_label(), message); }

void progress(std::string_view line) {
  const std::scoped_lock lock(console().mutex);
  if (const size_t width = os::terminal_width(); width > 0 && console().verbosity != Verbosity::quiet) {
    // A line that wrapped could not be erased.
    console().show_status(line.substr(0, width - 1));
  }
}

} // namespace orchestrate::log
