// build, run, explain, clean and gc.

#include "build/build.hpp"
#include "build/build_directory.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "support/error.hpp"
#include "support/log.hpp"
#include "support/os/lock.hpp"

namespace orchestrate::cli {
namespace {

std::vector<Built> build_and_summarise(const Arguments& arguments) {
  Trace trace;
  std::vector<Built> builds = build_project(arguments.project(), trace);
  if (!arguments.trace.empty()) {
    os::write_file(arguments.trace, trace.json());
  }
  summarise(builds);
  return builds;
}

void report_removal(const BuildDirectory::Removal& removal) {
  for (const auto& folder : removal.in_use) {
    log::info(fmt::format("kept {}: a running process uses it", folder));
  }
  fmt::print("removed {} build{}\n", removal.removed.size(), removal.removed.size() == 1 ? "" : "s");
}

} // namespace

void summarise(const std::vector<Built>& builds) {
  for (const auto& built : builds) {
    std::ranges::for_each(built.warnings, log::warning);
    log::info(fmt::format("CUDA {}: {} ran, {} cached, {}", built.toolkit_version, built.executed.size(), built.cached,
                          built.seconds < 1 ? fmt::format("{:.0f} ms", built.seconds * 1000)
                                            : fmt::format("{:.1f} s", built.seconds)));
  }
}

int build(const Arguments& arguments) {
  json builds = json::array();
  for (const auto& built : build_and_summarise(arguments)) {
    builds.push_back({{"cuda", built.major},
                      {"toolkit", built.toolkit},
                      {"toolkit_version", built.toolkit_version},
                      {"python", built.python},
                      {"key", built.key},
                      {"site", built.site().string()},
                      {"sites", built.sites()},
                      {"executed", built.executed.size()},
                      {"cached", built.cached},
                      {"seconds", built.seconds}});
    if (!arguments.json) {
      fmt::print("{}\n", built.site().string());
    }
  }
  if (arguments.json) {
    print_json({{"builds", builds}});
  }
  return 0;
}

int run(const Arguments& arguments) {
  const fs::path root = arguments.project().root;
  Observer observer;
  const Manifest manifest = load_manifest(observer, root);
  if (chosen_majors(arguments.build.cuda, manifest.majors, observer).size() != 1) {
    throw UsageError("run takes one CUDA major, as in --cuda 12");
  }
  const Built built = build_and_summarise(arguments).front();
  const auto leases = built.take_leases();
  std::ranges::for_each(leases, os::keep_across_exec);
  os::exec(with_interpreter(arguments.words, built.python), environment_for(built, manifest, fs::current_path()));
}

int explain(const Arguments& arguments) {
  json builds = json::array();
  for (const auto& [major, explanations] : explain_project(arguments.project())) {
    json actions = json::array();
    for (const auto& [action, will_run, reasons] : explanations) {
      actions.push_back({{"action", action}, {"will_run", will_run}, {"reasons", reasons}});
      if (!arguments.json) {
        fmt::print("cu{} {} {}:\n  {}\n", major, will_run ? "will" : "may", action, join(reasons, "\n  "));
      }
    }
    if (!arguments.json && explanations.empty()) {
      fmt::print("cu{}: nothing to run\n", major);
    }
    builds.push_back({{"cuda", major}, {"actions", actions}});
  }
  if (arguments.json) {
    print_json({{"builds", builds}});
  }
  return 0;
}

int clean(const Arguments& arguments) {
  std::vector<int> majors;
  for (const auto& word : contains(arguments.build.cuda, "all") ? Strings() : arguments.build.cuda) {
    if (!is_number(word) || word.size() > 2) {
      throw UsageError("--cuda: '{}' is neither a CUDA major, such as 12, nor 'all'", word);
    }
    majors.push_back(std::stoi(word));
  }
  BuildDirectory directory(arguments.project().root);
  const auto removal = directory.prune(0, majors);
  if (majors.empty()) {
    directory.remove_state();
  }
  if (arguments.json) {
    print_json({{"removed", removal.removed}, {"in_use", removal.in_use}});
  } else {
    report_removal(removal);
  }
  return 0;
}

int gc(const Arguments& arguments) {
  const uint64_t limit =
      arguments.max_size.empty() ? Store::size_limit() : parse_size(arguments.max_size, "--max-size");
  const auto root = find_project(fs::current_path());
  const auto removal = root ? BuildDirectory(*root).prune(1) : BuildDirectory::Removal();
  const Store::Usage usage = Store().evict(limit);
  if (arguments.json) {
    print_json({{"removed", removal.removed},
                {"in_use", removal.in_use},
                {"store", Store::location().string()},
                {"store_bytes", usage.bytes},
                {"freed_bytes", usage.freed}});
  } else {
    report_removal(removal);
    fmt::print("freed {:.1f} MiB of the store; it holds {:.1f} MiB\n", static_cast<double>(usage.freed) / (1 << 20),
               static_cast<double>(usage.bytes) / (1 << 20));
  }
  return 0;
}

} // namespace orchestrate::cli
