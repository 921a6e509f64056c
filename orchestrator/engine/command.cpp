// Lays out a command's scratch folder, runs it there, and makes sure that its result can be trusted.

#include "engine/command.hpp"

#include "engine/confinement.hpp"
#include "engine/confirmation.hpp"
#include "engine/launcher.hpp"
#include "engine/read_reports.hpp"
#include "engine/store.hpp"
#include "support/depfile.hpp"
#include "support/log.hpp"
#include "support/os/terminal.hpp"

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
bool was_killed(const os::Outcome& outcome, const std::string& messages) {
  constexpr int status_from_a_shell = 128 + SIGKILL;
  return outcome.signal == SIGKILL || outcome.exit_status == status_from_a_shell ||
         matches_any({"*Killed signal*", "*died due to signal 9*", "*failed due to signal*Killed*", "*command: Killed*",
                      "*\nKilled\n*", "Killed\n*"},
                     messages);
}

/// As GCC, LLVM and nvcc's programs word it when the system refuses them memory.
bool was_refused_memory(const std::string& messages) {
  return matches_any({"*virtual memory exhausted*", "*: out of memory allocating*", "*LLVM ERROR: out of memory*",
                      "*Catastrophic error: out of memory*", "*fatal*: Memory allocation failure*"},
                     messages);
}

void warn_of_unwatched(const Strings& programs) {
  static std::mutex mutex;
  static std::set<std::string> named;
  const std::scoped_lock lock(mutex);
  for (const auto& program : programs) {
    if (named.insert(program).second) {
      log::warning(
          fmt::format("cannot watch {}, which is linked statically or drops LD_PRELOAD. A change to a file that "
                      "it reads and does not report will not rebuild; use a dynamically linked one",
                      program));
    }
  }
}

} // namespace

CommandRun::Result CommandRun::run(const Digest& key, unsigned threads) {
  prepare_folder();
  const int64_t start_ns = surroundings_.observer.disk().now_ns();
  const auto [outcome, accesses] = start(key, threads);

  Result result = {.is_stopgap = outcome.signal == 0 && outcome.exit_status == command_.stopgap_status,
                   .peak_memory_mib = outcome.peak_memory_mib};
  if (command_.reports != Command::Reports::linker_trace) {
    result.messages = outcome.out;
  }
  result.messages += outcome.err;
  // Python, for one, makes paths absolute.
  const fs::path place = fs::canonical(folder_) / (command_.is_confined ? confinement::working_folder : "") / "";
  result.messages = replace_all(result.messages, place.string(), "");
  if (!outcome.succeeded() && !result.is_stopgap) {
    report_failure(outcome, result.messages);
  }

  result.reads = reported_reads(outcome);
  const SortedAccesses sorted = sort_accesses(surroundings_, action_, folder_, result.reads, accesses);
  if (!sorted.unwatched_programs.empty() && (!command_.reports_all_reads || embeds_files(result.reads))) {
    warn_of_unwatched(sorted.unwatched_programs);
  }
  result.reads.lookups = {sorted.lookups.begin(), sorted.lookups.end()};
  result.state_of_reads = observe_reads(surroundings_, action_, result.reads);
  confirm(result, sorted.sightings, start_ns);
  if (command_.is_confined) {
    confinement::pack_outputs(action_, folder_);
  }
  for (const OutputPath& output : action_.outputs) {
    if (!fs::is_regular_file(folder_ / output.text)) {
      throw Error("{} succeeded but did not write {}\n$ {}", action_.label, output.text,
                  display_command(command_.argv));
    }
  }
  return result;
}

void CommandRun::prepare_folder() {
  if (command_.is_confined) {
    confinement::prepare(action_, surroundings_.artifacts, folder_);
    return;
  }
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

os::Command CommandRun::process_for(Strings argv) const {
  os::Command process = {.argv = std::move(argv), .directory = folder_, .environment = command_.environment};
  process.environment.insert(command_.folder_variables.begin(), command_.folder_variables.end());
  // What an unknown program writes might depend on whether it has a terminal.
  process.is_coloured = !command_.is_confined && os::shows_colour();
  return command_.is_confined ? confinement::confined(std::move(process)) : process;
}

os::Watched CommandRun::start(const Digest& key, unsigned threads) {
  const auto run_watched = [&](Strings argv) {
    os::Command process = process_for(std::move(argv));
    process.environment.merge(hidden_launcher_settings());
    return runner_.run_watched(process);
  };
  Strings argv = command_.argv;
  append(argv, command_.derived_arguments);
  // A launcher would take the number for a part of the command, and miss its cache.
  if (threads > 1 && graph_.launcher.empty()) {
    argv.push_back(command_.threads_option + std::to_string(threads));
  }
  log::detail(display_command(argv));
  if (graph_.launcher.empty() || command_.survey.empty() || !LaunchAttempt::is_worthwhile()) {
    return run_watched(argv);
  }

  os::Watched survey = run_watched(command_.survey);
  const std::optional<Digest> whole_key = key_for_launcher(key, survey);
  if (!whole_key) {
    return run_watched(argv);
  }
  const Launch launch = {.launcher = graph_.launcher, .key = *whole_key, .key_option = command_.key_option};
  const LaunchAttempt attempt(runner_, launch, process_for(argv));
  if (attempt.outcome().succeeded()) {
    os::Watched launched = {.outcome = attempt.outcome(), .accesses = std::move(survey.accesses)};
    launched.outcome.peak_memory_mib = 0;
    return launched;
  }
  os::Watched alone = run_watched(argv);
  if (alone.outcome.succeeded()) {
    attempt.blame_launcher();
  }
  return alone;
}

bool CommandRun::embeds_files(const Reads& reads) const {
  Strings sources = reads.files;
  for (const Input& input : action_.inputs) {
    sources.push_back(input.text());
  }
  return command_.reports == Command::Reports::depfile &&
         std::ranges::any_of(sources, [&](const std::string& file) { return may_embed_files(text_of(file)); });
}

std::optional<Digest> CommandRun::key_for_launcher(const Digest& key, const os::Watched& survey) {
  if (!survey.outcome.succeeded()) {
    return std::nullopt;
  }
  Reads reads = reported_reads(survey.outcome);
  if (embeds_files(reads)) {
    return std::nullopt;
  }
  const SortedAccesses sorted = sort_accesses(surroundings_, action_, folder_, reads, survey.accesses);
  reads.lookups = {sorted.lookups.begin(), sorted.lookups.end()};
  // Contents alone, since the rest differs between machines that should share results.
  Strings parts = {key};
  for (const Ingredient& ingredient : observe_reads(surroundings_, action_, reads)) {
    if (ingredient.kind == Ingredient::Kind::file && !ingredient.value.empty()) {
      parts.push_back(ingredient.value);
    }
  }
  return digest_of_fields(parts);
}

void CommandRun::report_failure(const os::Outcome& outcome, const std::string& messages) {
  std::string report = action_.label + " " + outcome.describe();
  const std::string plain = without_colours(messages);
  const bool lacked_memory = was_killed(outcome, plain) || was_refused_memory(plain);
  // Users see this only after the second try.
  if (lacked_memory) {
    report += ": it was killed or ran out of memory, even when it ran alone; free some memory, or split its source";
  }
  if (command_.is_shown_on_failure) {
    Strings shown;
    for (const auto& word : command_.argv) {
      shown.push_back(command_.is_confined ? word : graph_.with_real_paths(word));
    }
    report += "\n$ " + display_command(shown);
  }
  report += "\n" + trim(command_.is_confined ? messages : graph_.with_real_paths(messages));
  if (lacked_memory) {
    throw OutOfMemory("{}", report);
  }
  throw Error("{}{}", report, command_.advice_on_failure);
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

std::string CommandRun::text_of(const std::string& path) const {
  const auto source = source_behind(path);
  return (source ? surroundings_.observer.disk().read(*source) : os::read_file(folder_ / path)).value_or("");
}

Reads CommandRun::reported_reads(const os::Outcome& outcome) {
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
    for (const std::string_view here : {Command::working_folder, "."}) {
      if (file.starts_with(here) && file[here.size()] == '/') {
        file.erase(0, here.size() + 1);
      }
    }
    const auto source = source_behind(file);
    if (command_.reports == Command::Reports::depfile) {
      for (auto& name : find_include_tests(text_of(file))) {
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

void CommandRun::confirm(Result& result, const std::set<Sighting>& sightings, int64_t start_ns) {
  Confirmation confirmation(surroundings_.observer, start_ns);
  Strings paths = result.reads.files;
  for (const Input& input : action_.inputs) {
    paths.push_back(input.text());
  }
  for (const Lookup& lookup : result.reads.lookups) {
    if (lookup.kind == Lookup::Kind::content && action_.offered.contains(lookup.path)) {
      paths.push_back(lookup.path);
    }
  }
  for (const auto& path : paths) {
    const auto source = source_behind(path);
    if (!source) {
      continue;
    }
    confirmation.confirm_file(*source);
    for (const auto& [folder, reason] : graph_.forbidden) {
      if (surroundings_.observer.disk().real_path(*source).starts_with(folder + "/")) {
        throw Error("{} read {}, but {}", action_.label, *source, reason);
      }
    }
  }

  for (const Ingredient& ingredient : result.state_of_reads) {
    if (ingredient.kind != Ingredient::Kind::same_named_file) {
      continue;
    }
    if (const auto rival = graph_.locate(ingredient.name)) {
      confirmation.confirm_rival(*rival);
    }
  }
  for (const Ingredient& ingredient : action_.ingredients) {
    if (ingredient.kind == Ingredient::Kind::program) {
      confirmation.confirm_file(ingredient.program_path);
    }
  }
  for (const Sighting& sighting : sightings) {
    confirmation.confirm_sighting(sighting);
  }
  result.is_stopgap = result.is_stopgap || !confirmation.listings_held();
}

} // namespace orchestrate
