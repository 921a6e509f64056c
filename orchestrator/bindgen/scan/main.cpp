// orchestrate-scan SOURCE OUTPUT DEPFILE [--msvc=TRIPLE] OWN_FILE_PATTERN... -- CLANG_ARGUMENT... --
//                  COMPILER COMPILER_ARGUMENT...
//
// Reads a library's headers, and writes their declarations for the generator. The tool runs this as a cached
// build step, so that it never loads LLVM itself.

#include "bindgen/scan/scanner.hpp"
#include "support/depfile.hpp"
#include "support/error.hpp"
#include "support/log.hpp"
#include "support/os/process.hpp"

#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>

namespace orchestrate {
namespace {

constexpr rlim_t memory_limit = rlim_t{4} << 30U;
/// Time on the clock, which also ends a wait on a pipe, is allowed this many times as much.
constexpr unsigned clock_allowance = 5;

/// A header can make a compiler run or grow without end.
void limit_resources() {
  const std::string chosen = os::variable("ORCHESTRATE_SCAN_SECONDS");
  if (!chosen.empty() && (!is_number(chosen) || chosen.size() > 6 || std::stoul(chosen) == 0)) {
    throw Error("ORCHESTRATE_SCAN_SECONDS is '{}'; it must be a whole number from 1 to 999999", chosen);
  }
  const rlim_t seconds = chosen.empty() ? 120 : std::stoul(chosen);
  static const std::string message =
      fmt::format("parsing the headers passed the limit of {} s of CPU time, or {} s in all; if they are truly that "
                  "large, raise ORCHESTRATE_SCAN_SECONDS\n",
                  seconds, seconds * clock_allowance);
  for (const int signal : {SIGXCPU, SIGALRM}) {
    std::signal(signal, [](int) {
      [[maybe_unused]] const auto written = write(STDERR_FILENO, message.data(), message.size());
      _exit(1);
    });
  }
  const rlimit time = {.rlim_cur = seconds, .rlim_max = seconds + 5};
  const rlimit memory = {.rlim_cur = memory_limit, .rlim_max = memory_limit};
  setrlimit(RLIMIT_CPU, &time);
  setrlimit(RLIMIT_DATA, &memory);
  alarm(seconds * clock_allowance);
}

void scan(const Strings& arguments) {
  const auto separator = std::ranges::find(arguments, "--");
  const auto last_separator = std::find(arguments.rbegin(), arguments.rend(), "--").base();
  if (separator - arguments.begin() < 3 || last_separator - separator < 2 || last_separator == arguments.end()) {
    throw Error("this program is a step of `orchestrate build`, which gives it its arguments");
  }
  limit_resources();
  // Each parse takes tens of megabytes in small pieces, and growing the heap for each is a twentieth of its time.
  mallopt(M_TOP_PAD, 16 << 20);
  const std::string& output = arguments[1];
  const std::string& depfile = arguments[2];
  constexpr std::string_view msvc_option = "--msvc=";
  const bool asks_msvc = arguments[3].starts_with(msvc_option);
  const Scan result = scan_headers({.source_path = arguments[0],
                                    .own_files = {arguments.begin() + (asks_msvc ? 4 : 3), separator},
                                    .clang_arguments = {separator + 1, last_separator - 1},
                                    .compiler = {last_separator, arguments.end()},
                                    .msvc_triple = asks_msvc ? arguments[3].substr(msvc_option.size()) : ""});
  os::write_file(output, c::serialize(result.declarations));
  os::write_file(depfile, write_depfile(result.files_read));
}

} // namespace
} // namespace orchestrate

int main(int argc, char** argv) {
  try {
    orchestrate::scan({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    // libclang words its errors as a compiler does, but has no colours.
    const std::string label = " " + orchestrate::log::error_label();
    fmt::print(stderr, "{}\n", orchestrate::replace_all(error.what(), " error: ", label));
    return 1;
  }
}
