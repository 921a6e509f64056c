// Writes messages and the status line to stderr, from any thread.

#include "support/log.hpp"

#include "support/os/process.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <cstdio>
#include <mutex>

namespace orchestrate::log {
namespace {

struct Console {
  Console() { logger.set_pattern("%v"); }

  /// An empty line clears the status.
  void show_status(std::string_view line) {
    if (status_shown || !line.empty()) {
      // Goes back to the start of the line, and erases it.
      std::fputs(fmt::format("\r\x1b[K{}", line).c_str(), stderr);
    }
    status_shown = !line.empty();
  }

  std::mutex mutex;
  spdlog::logger logger{"orchestrate", std::make_shared<spdlog::sinks::stderr_sink_st>()};
  bool status_shown = false;
};

Console& console() {
  static Console instance;
  return instance;
}

void write(spdlog::level::level_enum level, std::string_view prefix, std::string_view message) {
  const std::scoped_lock lock(console().mutex);
  if (console().logger.should_log(level)) {
    console().show_status("");
    console().logger.log(level, "{}{}", prefix, message);
  }
}

} // namespace

void set_verbosity(Verbosity verbosity) {
  switch (verbosity) {
  case Verbosity::quiet: console().logger.set_level(spdlog::level::warn); break;
  case Verbosity::normal: console().logger.set_level(spdlog::level::info); break;
  case Verbosity::verbose: console().logger.set_level(spdlog::level::debug); break;
  }
}

void detail(std::string_view message) { write(spdlog::level::debug, "", message); }
void info(std::string_view message) { write(spdlog::level::info, "", message); }
void warning(std::string_view message) { write(spdlog::level::warn, "warning: ", message); }
void error(std::string_view message) { write(spdlog::level::err, "error: ", message); }

void progress(std::string_view line) {
  const std::scoped_lock lock(console().mutex);
  if (const size_t width = os::terminal_width(); width > 0 && console().logger.should_log(spdlog::level::info)) {
    // A line that wrapped could not be erased.
    console().show_status(line.substr(0, width - 1));
  }
}

} // namespace orchestrate::log
