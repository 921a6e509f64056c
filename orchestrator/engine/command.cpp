#include "engine/command.hpp"

#include "support/depfile.hpp"
#include "support/error.hpp"
#include "support/log.hpp"

#include <atomic>

namespace orchestrate {
namespace {

/// Once a launcher has failed where the compiler alone did not, the process does without it.
std::atomic<bool> launcher_is_broken;

// The direct modes trust a list of headers, and so miss a new one that shadows another. distcc
// would warn for each file that it could not distribute.
const os::Variables launcher_settings = {
    {"CCACHE_NODIRECT", "1"}, {"CCACHE_NODEPEND", "1"}, {"SCCACHE_DIRECT", "false"}, {"DISTCC_FALLBACK", "0"}};

} // namespace

os::Outcome CommandRunner::start(const Action& action, const fs::path& folder, unsigned threads) {
  os::Command command = {action.argv, folder, action.environment};
  command.environment.insert(launcher_settings.begin(), launcher_settings.end());
  // A launcher would take the number for a part of the command.
  if (threads > 1 && graph_.launcher.empty()) {
    command.argv.push_back(action.threads_flag + std::to_string(threads));
  }
  log::detail(display_command(command.argv));
  if (action.source.empty() || graph_.launcher.empty() || launcher_is_broken) {
    return os::run(command);
  }

  os::Command launched = command;
  launched.argv.insert(launched.argv.begin(), graph_.launcher.begin(), graph_.launcher.end());
  os::Outcome first = os::run(launched);
  if (first.succeeded()) {
    return first;
  }
  os::Outcome second = os::run(command);
  if (second.succeeded() && !launcher_is_broken.exchange(true)) {
    const Strings lines = split(first.err, "\n");
    log::warning(fmt::format("{} {}, so the build goes on without it: {}", graph_.launcher[0], first.describe(),
                             lines.empty() ? "it printed nothing" : lines[0]));
  }
  return second;
}

Reads CommandRunner::collect_reads(const Action& action, const fs::path& folder, const os::Outcome& outcome) {
  Reads reads;
  if (action.reports == Action::Reports::depfile) {
    const auto depfile = os::read_file(folder / Action::depfile);
    if (!depfile) {
      throw Error("{} wrote no list of the files it read; remove any -M option from the flag variables", action.label);
    }
    reads.files = parse_depfile(*depfile);
  } else if (action.reports == Action::Reports::linker_trace) {
    reads.files = parse_linker_trace(outcome.out);
    // Other lines are messages, or the temporary files of link-time optimisation.
    std::erase_if(reads.files, [&](const auto& file) { return !os::is_file(os::status(folder / file).kind); });
  }
  for (auto& file : reads.files) {
    if (file.starts_with("./")) {
      file.erase(0, 2);
    }
    if (action.reports == Action::Reports::depfile) {
      append(reads.tested_names, find_include_tests(os::read_file(folder / file).value_or("")));
    }
  }
  // What is not absolute, under a mount or offered is a declared input.
  std::erase_if(reads.files, [&](const auto& file) {
    return !(graph_.real_path(file).starts_with('/') || action.offered.contains(file)) || contains(action.inputs, file);
  });
  for (Strings* list : {&reads.files, &reads.tested_names}) {
    std::ranges::sort(*list);
    list->erase(std::unique(list->begin(), list->end()), list->end());
  }
  return reads;
}

CommandRunner::Result CommandRunner::run(const Action& action, const fs::path& folder, unsigned threads) {
  const int64_t start_ns = os::file_clock_ns();
  const os::Outcome outcome = start(action, folder, threads);
  const std::string messages = (action.reports == Action::Reports::linker_trace ? "" : outcome.out) + outcome.err;
  if (!outcome.succeeded()) {
    Strings shown;
    for (const auto& word : action.argv) {
      shown.push_back(graph_.with_real_paths(word));
    }
    const bool compiler_was_killed = matches("*Killed signal*|*died due to signal 9*|*failed due to "
                                             "signal*Killed*|*command: Killed*|*\nKilled\n*|Killed\n*",
                                             messages) ||
                                     outcome.exit_status == 128 + 9;
    throw Error("{} {}{}\n{}{}", action.label, outcome.describe(),
                compiler_was_killed ? ": the compiler was killed; if memory ran out, try a lower -j" : "",
                action.shows_command ? "$ " + display_command(shown) + "\n" : "",
                trim(graph_.with_real_paths(messages)));
  }
  Result result = {collect_reads(action, folder, outcome), messages};
  for (const Strings* files : {&action.inputs, static_cast<const Strings*>(&result.reads.files)}) {
    for (const auto& file : *files) {
      const std::string real = graph_.real_path(action.offered.contains(file) ? action.offered.at(file) : file);
      if (!real.starts_with('/')) {
        continue;
      }
      observer_.confirm_unchanged_since(real, start_ns);
      std::error_code ignored;
      for (const auto& [banned, reason] : graph_.forbidden) {
        if (fs::canonical(real, ignored).string().starts_with(banned + "/")) {
          throw Error("{} read {}, but {}", action.label, real, reason);
        }
      }
    }
  }
  // A file that appeared during the run may have come too late to shadow what was read.
  for (const auto& ingredient : observe_reads(observer_, graph_, action, result.reads, find_)) {
    const std::string rival =
        ingredient.label.starts_with(rival_label) ? graph_.real_path(ingredient.label.substr(rival_label.size())) : "";
    if (rival.starts_with('/') && os::link_status(rival).changed_ns >= start_ns) {
      observer_.confirm_unchanged_since(rival, start_ns);
    }
  }
  for (const auto& ingredient : action.ingredients) {
    if (!ingredient.file.empty()) {
      observer_.confirm_unchanged_since(ingredient.file, start_ns);
    }
  }
  return result;
}

} // namespace orchestrate
