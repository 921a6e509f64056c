// orchestrate-scan SOURCE OUTPUT DEPFILE OWN_FILE_PATTERN... -- CLANG_ARGUMENT...
//
// The driver runs this as a cached build step, so that it never loads LLVM itself.

#include "scan/scanner.hpp"
#include "support/error.hpp"
#include "support/os/files.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <csignal>

namespace orchestrate {
namespace {

constexpr unsigned time_limit_s = 120;
constexpr rlim_t memory_limit = rlim_t{4} << 30U;

void limit_resources() {
  std::signal(SIGXCPU, [](int) {
    constexpr std::string_view message = "the headers took more than the limit of 120 s of CPU time to parse\n";
    [[maybe_unused]] const auto written = write(STDERR_FILENO, message.data(), message.size());
    _exit(1);
  });
  const rlimit time = {time_limit_s, time_limit_s + 5};
  const rlimit memory = {memory_limit, memory_limit};
  setrlimit(RLIMIT_CPU, &time);
  setrlimit(RLIMIT_DATA, &memory);
}

void scan(const Strings& arguments) {
  const auto separator = std::ranges::find(arguments, "--");
  if (separator == arguments.end() || separator - arguments.begin() < 3) {
    throw Error("this program is a step of `orchestrate build`, which gives it its arguments");
  }
  limit_resources();
  const Scan result = scan_headers(arguments[0], {arguments.begin() + 3, separator}, {separator + 1, arguments.end()});
  os::write_file(arguments[1], c::serialize(result.declarations));
  std::string depfile = "declarations:";
  for (const auto& file : result.files_read) {
    depfile += " \\\n " + replace_all(replace_all(replace_all(file, " ", "\\ "), "#", "\\#"), "$", "$$");
  }
  os::write_file(arguments[2], depfile + "\n");
}

} // namespace
} // namespace orchestrate

int main(int argc, char** argv) {
  try {
    orchestrate::scan({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
  }
}
