// The tool's side of the watcher: it has the loader inject it, and reads what both have logged.

#include "support/os/watch.hpp"

#include "support/error.hpp"

#include <sys/mman.h>
#include <unistd.h>

// The watcher's shared library is a part of the tool, so an installed copy needs nothing beside it.
__asm__(".pushsection .rodata\n"
        "watcher_start: .incbin \"" ORCHESTRATE_WATCHER "\"\n"
        "watcher_end:\n"
        ".popsection");
extern "C" __attribute__((visibility("hidden"))) const char watcher_start[], watcher_end[];

namespace orchestrate::os {
namespace {

/// A file with no name, which children open through our descriptor. Unlike a path in the store, that one holds no
/// space or colon for LD_PRELOAD to split at, and its file system always lets it be run.
class MemoryFile {
public:
  explicit MemoryFile(std::string_view content) : descriptor_(memfd_create("watch", MFD_CLOEXEC)) {
    if (!descriptor_ || write(descriptor_.get(), content.data(), content.size()) != std::ssize(content)) {
      fail("make a file in memory for", "the watcher");
    }
  }

  std::string path() const {
    // In a new namespace of process numbers, /proc may know us by another than getpid's.
    static const std::string process = fs::read_symlink("/proc/self");
    return fmt::format("/proc/{}/fd/{}", process, descriptor_.get());
  }

private:
  Descriptor descriptor_;
};

void read_watcher_log(const std::string& log, std::vector<Access>& accesses) {
  for (size_t start = 0, end = 0; (end = log.find('\0', start)) != std::string::npos; start = end + 1) {
    accesses.push_back({.kind = static_cast<AccessKind>(log[start]),
                        .found = static_cast<Found>(log[start + 1]),
                        .path = log.substr(start + 2, end - start - 2)});
  }
}

/// The lines are "PID:  trying file=PATH" for each step of a search, and "PID: file=NAME [0];  needed by ..." for each
/// request. A name with a slash is opened with no search.
void read_loader_report(const std::string& report, const fs::path& folder, std::vector<Access>& accesses) {
  constexpr std::string_view tried = "\t  trying file=";
  constexpr std::string_view requested = "\tfile=";
  for (const auto& line : split(report, "\n")) {
    const std::string text = line.substr(std::min(line.find('\t'), line.size()));
    if (text.starts_with(tried)) {
      accesses.push_back({.kind = AccessKind::read, .path = folder / text.substr(tried.size())});
    } else if (text.starts_with(requested) && text.find('/') < text.find("];  ")) {
      const size_t name_end = text.rfind(" [", text.find("];  "));
      accesses.push_back(
          {.kind = AccessKind::read, .path = folder / text.substr(requested.size(), name_end - requested.size())});
    }
  }
}

} // namespace

Watched run_watched(Command command) {
  static const MemoryFile watcher({watcher_start, watcher_end});
  const MemoryFile log("");
  const fs::path folder = fs::canonical(command.directory);
  // Not in the working folder, where the program would see them.
  const fs::path reports = make_unique_directory(folder.parent_path());
  // Ours goes last, since a sanitizer's library insists on being first.
  const std::string theirs = command.inherits_environment ? variable("LD_PRELOAD") : command.environment["LD_PRELOAD"];
  command.environment["LD_PRELOAD"] = trim(theirs + " " + watcher.path());
  command.environment[watch_log_variable] = log.path();
  command.environment["LD_DEBUG"] = "libs,files";
  command.environment["LD_DEBUG_OUTPUT"] = reports / "loader";

  Watched watched = {.outcome = run(command)};
  const std::string entries = read_file(log.path()).value();
  if (!entries.empty() && entries.back() != '\0') {
    throw Error("the list of the files that {} read was cut short; raise `ulimit -f`, or free some memory",
                command.argv.front());
  }
  read_watcher_log(entries, watched.accesses);
  // The loader writes one for each process.
  for (const auto& entry : fs::directory_iterator(reports)) {
    read_loader_report(read_file(entry).value_or(""), folder, watched.accesses);
  }
  fs::remove_all(reports);
  return watched;
}

} // namespace orchestrate::os
