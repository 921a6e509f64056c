// The commands build, run, explain, clean and gc.

#include "build/build.hpp"
#include "build/build_directory.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "support/error.hpp"
#include "support/log.hpp"
#include "support/os/lock.hpp"

namespace orchestrate::cli {
namespace {

json json_of(const Built& built) {
  return {{"cuda", built.major},
          {"platform", built.platform.name()},
          {"toolkit", built.toolkit},
          {"toolkit_version", built.toolkit_version},
          {"python", built.python},
          {"key", built.key},
          {"site", built.site().string()},
          {"sites", built.sites()},
          {"executed", built.executed.size()},
          {"cached", built.cached},
          {"seconds", built.seconds}};
}

json json_of(int major, const std::vector<Explanation>& explanations) {
  json actions = json::array();
  for (const auto& explanation : explanations) {
    actions.push_back(
        {{"action", explanation.action}, {"will_run", explanation.will_run}, {"reasons", explanation.reasons}});
  }
  return {{"cuda", major}, {"actions", actions}};
}

void print_explanations(int major, const std::vector<Explanation>& explanations) {
  if (explanations.empty()) {
    fmt::print("cu{}: nothing to run\n", major);
  }
  for (const auto& explanation : explanations) {
    fmt::print("cu{} {} {}:\n  {}\n", major, explanation.will_run ? "will" : "may", explanation.action,
               join(explanation.reasons, "\n  "));
  }
}

json json_of(const std::vector<KeyListing>& keys) {
  json listed = json::array();
  for (const KeyListing& key : keys) {
    listed.push_back({{"action", key.action},
                      {"outputs", key.outputs},
                      {"files", key.files},
                      {"paths", key.paths},
                      {"listed_folders", key.listed_folders},
                      {"searched_folders", key.searched_folders},
                      {"searched_names", key.searched_names}});
  }
  return listed;
}

void print_keys(int major, const std::vector<KeyListing>& keys) {
  const auto print_each = [](const char* words, const Strings& paths) {
    for (const auto& path : paths) {
      fmt::print("  {} {}\n", words, path);
    }
  };
  for (const KeyListing& key : keys) {
    fmt::print("cu{} {} rests on:\n", major, key.action);
    print_each("the content of", key.files);
    print_each("the presence of", key.paths);
    print_each("the names in", key.listed_folders);
    print_each("same-named files in", key.searched_folders);
  }
}

/// None means all. They need not be in the manifest, since a dropped line's builds may still be there.
std::vector<int> majors_to_clean(const Strings& cuda) {
  if (contains(cuda, "all")) {
    return {};
  }
  std::vector<int> majors;
  for (const auto& word : cuda) {
    if (!is_number(word) || word.size() > 2) {
      throw UsageError("--cuda: '{}' is neither a CUDA major, such as 12, nor 'all'", word);
    }
    majors.push_back(std::stoi(word));
  }
  return majors;
}

void print_removal(const BuildDirectory::Removal& removal) {
  for (const auto& folder : removal.in_use) {
    log::info(fmt::format("kept {}: a running process uses it", folder));
  }
  fmt::print("removed {} build{}\n", removal.removed.size(), removal.removed.size() == 1 ? "" : "s");
}

double in_mib(uint64_t bytes) { return static_cast<double>(bytes) / (1 << 20); }

} // namespace

int build(const CommonOptions& common, const BuildCommandOptions& options) {
  Trace trace;
  std::vector<Built> builds;
  for (const BuildOptions& project : common.project_on_each_platform()) {
    std::ranges::move(build_project(project, trace), std::back_inserter(builds));
  }
  if (!options.trace_file.empty()) {
    os::write_file(options.trace_file, trace.json());
  }
  summarise(builds);
  if (common.json) {
    json listed = json::array();
    for (const auto& built : builds) {
      listed.push_back(json_of(built));
    }
    print_json({{"builds", listed}});
  } else {
    for (const auto& built : builds) {
      fmt::print("{}\n", built.site().string());
    }
  }
  return 0;
}

int run(const CommonOptions& common, const RunOptions& options) {
  const BuildOptions project = common.project_on_one_platform();
  Observer observer;
  const Manifest manifest = load_manifest(observer, project.root, project.platform);
  if (chosen_majors(project.cuda, manifest.majors, observer).size() != 1) {
    throw UsageError("run takes one CUDA major, as in --cuda 12");
  }
  Trace trace;
  const std::vector<Built> builds = build_project(project, trace);
  summarise(builds);

  // The command inherits the leases, so that `clean` and `gc` spare the build for as long as it runs.
  const Built& built = builds.front();
  for (const BuildLease& lease : built.leases) {
    os::keep_across_exec(*lease);
  }
  const os::Command command = command_using(built, manifest, fs::current_path(), options.argv);
  os::exec(command.argv, command.environment);
}

int explain(const CommonOptions& common, const ExplainOptions& options) {
  json listed = json::array();
  for (const LineExplanation& line : explain_project(common.project_on_one_platform())) {
    if (common.json) {
      listed.push_back(json_of(line.major, line.actions));
      if (options.keys) {
        listed.back()["keys"] = json_of(line.keys);
      }
    } else {
      print_explanations(line.major, line.actions);
      if (options.keys) {
        print_keys(line.major, line.keys);
      }
    }
  }
  if (common.json) {
    print_json({{"builds", listed}});
  }
  return 0;
}

int clean(const CommonOptions& common) {
  const std::vector<int> majors = majors_to_clean(common.build.cuda);
  BuildDirectory directory(common.project().root);
  const BuildDirectory::Removal removal = directory.prune(/*keep=*/0, majors);
  if (majors.empty()) {
    directory.remove_state();
  }
  if (common.json) {
    print_json({{"removed", removal.removed}, {"in_use", removal.in_use}});
  } else {
    print_removal(removal);
  }
  return 0;
}

int gc(const CommonOptions& common, const GcOptions& options) {
  const uint64_t limit = options.max_size.empty() ? Store::size_limit() : parse_size(options.max_size, "--max-size");
  BuildDirectory::Removal removal;
  if (const auto root = find_project(fs::current_path())) {
    removal = BuildDirectory(*root).prune(/*keep=*/1);
  }
  const Store::Usage usage = Store().evict(limit);
  if (common.json) {
    print_json({{"removed", removal.removed},
                {"in_use", removal.in_use},
                {"store", Store::location().string()},
                {"store_bytes", usage.bytes},
                {"freed_bytes", usage.freed}});
  } else {
    print_removal(removal);
    fmt::print("freed {:.1f} MiB of the store; it holds {:.1f} MiB\n", in_mib(usage.freed), in_mib(usage.bytes));
  }
  return 0;
}

} // namespace orchestrate::cli
