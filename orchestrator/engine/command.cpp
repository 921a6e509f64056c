// Lays out a command's scratch folder, runs it there, and makes sure that its result can be trusted.

#include "engine/command.hpp"

#include "engine/launcher.hpp"
#include "engine/read_reports.hpp"
#include "engine/store.hpp"
#include "support/depfile.hpp"
#include "support/log.hpp"

#include <csignal>

namespace orchestrate {
namespace {

void place_file(const fs::path& file, const fs::path& target) {
  fs::create_directories(target.parent_path());
  std::error_code error;
  link_or_copy(file, target, error);
  if (error) {
    throw fs::filesystem_error("cannot prepare a command's folder", target, error);
  }
}

/// When a compiler's own child is killed, as happens when memory runs out, only its message says so.
bool child_was_killed(const os::Outcome& outcome, const std::string& messages) {
  constexpr int status_from_a_shell = 128 + SIGKILL;
  return outcome.exit_status == status_from_a_shell ||
         matches_any({"*Killed signal*", "*died due to signal 9*", "*failed due to signal*Killed*", "*command: Killed*",
                      "*\nKilled\n*", "Killed\n*"},
                     messages);
}

} // namespace

CommandRun::Result CommandRun::run(Runner& runner, unsigned threads) {
  prepare_folder();
  const int64_t start_ns = surroundings_.observer.disk().now_ns();
  const os::Outcome outcome = start(runner, threads);

  Result result;
  if (command_.reports != Command::Reports::linker_trace) {
    result.messages = outcome.out;
  }
  result.messages += outcome.err;
  if (!outcome.succeeded()) {
    report_failure(outcome, result.messages);
  }

  result.reads = collect_reads(outcome);
  confirm_sources(result.reads, start_ns);
  result.state_of_reads = observe_reads(surroundings_, action_, result.reads);
  confirm_rivals_and_programs(result.state_of_reads, start_ns);
  for (const OutputPath& output : action_.outputs) {
    if (!fs::is_regular_file(folder_ / output.text)) {
      throw Error("{} succeeded but did not write {}\n$ {}", action_.label, output.text,
                  display_command(command_.argv));
    }
  }
  return result;
}

void CommandRun::prepare_folder() {
  for (const auto& [name, target] : graph_.mounts()) {
    fs::create_directory_symlink(target, folder_ / name);
  }
  for (const OutputPath& output : action_.outputs) {
    fs::create_directories((folder_ / output.text).parent_path());
  }
  for (const Input& input : action_.inputs) {
    if (!input.is_source()) {
      place_file(surroundings_.artifacts.require(input).file, folder_ / input.text());
    }
  }
  for (const auto& [path, input] : action_.offered) {
    const Artifact artifact = surroundings_.artifacts.require(input);
    if (input.is_source()) {
      fs::create_directories((folder_ / path).parent_path());
      fs::create_symlink(artifact.file, folder_ / path);
    } else {
      place_file(artifact.file, folder_ / path);
    }
  }
}

os::Outcome CommandRun::start(Runner& runner, unsigned threads) {
  os::Command process = {.argv = command_.argv, .directory = folder_, .environment = command_.environment};
  append(process.argv, command_.derived_arguments);
  process.environment.insert(command_.folder_variables.begin(), command_.folder_variables.end());
  process.environment.merge(launcher_settings());
  // A launcher would take the number for a part of the command, and miss its cache.
  if (threads > 1 && graph_.launcher.empty()) {
    process.argv.push_back(command_.threads_option + std::to_string(threads));
  }
  log::detail(display_command(process.argv));
  if (command_.takes_launcher && !graph_.launcher.empty()) {
    return run_with_launcher(runner, graph_.launcher, process);
  }
  return runner.run(process);
}

void CommandRun::report_failure(const os::Outcome& outcome, const std::string& messages) {
  std::string report = action_.label + " " + outcome.describe();
  if (child_was_killed(outcome, messages)) {
    report += ": the compiler was killed; if memory ran out, try a lower -j";
  }
  if (command_.is_shown_on_failure) {
    Strings shown;
    for (const auto& word : command_.argv) {
      shown.push_back(graph_.with_real_paths(word));
    }
    report += "\n$ " + display_command(shown);
  }
  throw Error("{}\n{}", report, trim(graph_.with_real_paths(messages)));
}

std::optional<std::string> CommandRun::source_behind(const std::string& path) const {
  const auto offered = action_.offered.find(path);
  if (offered == action_.offered.end()) {
    return graph_.locate(path);
  }
  if (offered->second.is_source()) {
    return offered->second.real();
  }
  return std::nullopt;
}

Reads CommandRun::collect_reads(const os::Outcome& outcome) {
  Strings reported;
  if (command_.reports == Command::Reports::depfile) {
    const auto depfile = os::read_file(folder_ / Command::depfile);
    if (!depfile) {
      throw Error("{} wrote no list of the files it read; remove any -M option from the flag variables", action_.label);
    }
    reported = parse_depfile(*depfile);
  } else if (command_.reports == Command::Reports::linker_trace) {
    reported = parse_linker_trace(outcome.out);
  }

  Disk& disk = surroundings_.observer.disk();
  std::set<std::string> files;
  std::set<std::string> tested_names;
  for (std::string& file : reported) {
    if (file.starts_with("./")) {
      file.erase(0, 2);
    }
    const auto source = source_behind(file);
    if (command_.reports == Command::Reports::depfile) {
      const auto text = source ? disk.read(*source) : os::read_file(folder_ / file);
      for (auto& name : find_include_tests(text.value_or(""))) {
        tested_names.insert(std::move(name));
      }
    } else if (source && !os::is_file(disk.status(*source).kind)) {
      // Such a line of a trace is a message, or a temporary file of link-time optimisation.
      continue;
    }
    // Whatever else lies in the scratch folder is a declared input, and so in the key already.
    if ((source || action_.offered.contains(file)) && !action_.find_input(file)) {
      files.insert(file);
    }
  }
  return {.files = {files.begin(), files.end()}, .tested_names = {tested_names.begin(), tested_names.end()}};
}

/// The key has each source's content as the observer saw it, before or after the run. Had the command seen another,
/// its result would be filed under the wrong key for good.
void CommandRun::confirm_sources(const Reads& reads, int64_t start_ns) {
  Strings paths = reads.files;
  for (const Input& input : action_.inputs) {
    paths.push_back(input.text());
  }
  for (const auto& path : paths) {
    const auto source = source_behind(path);
    if (!source) {
      continue;
    }
    surroundings_.observer.confirm_unchanged_since(*source, start_ns);
    for (const auto& [folder, reason] : graph_.forbidden) {
      if (surroundings_.observer.disk().real_path(*source).starts_with(folder + "/")) {
        throw Error("{} read {}, but {}", action_.label, *source, reason);
      }
    }
  }
}

void CommandRun::confirm_rivals_and_programs(const Ingredients& state_of_reads, int64_t start_ns) {
  Observer& observer = surroundings_.observer;
  for (const Ingredient& ingredient : state_of_reads) {
    if (ingredient.kind != Ingredient::Kind::same_named_file) {
      continue;
    }
    // A file that appeared during the run may have come too late to shadow what was read.
    const auto rival = graph_.locate(ingredient.name);
    if (rival && observer.disk().link_status(*rival).changed_ns >= start_ns) {
      observer.confirm_unchanged_since(*rival, start_ns);
    }
  }
  for (const Ingredient& ingredient : action_.ingredients) {
    if (ingredient.kind == Ingredient::Kind::program) {
      observer.confirm_unchanged_since(ingredient.program_path, start_ns);
    }
  }
}

} // namespace orchestrate
