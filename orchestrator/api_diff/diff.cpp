// Chooses what `diff` compares or saves.

#include "api_diff/diff.hpp"

#include "api_diff/api.hpp"
#include "api_diff/saved_api.hpp"
#include "support/error.hpp"

namespace orchestrate {
namespace {

std::vector<int> registered_majors(const BuildOptions& options) {
  Observer observer;
  return majors_on(options.platform, load_manifest(observer, options.root, options.platform).majors);
}

ApiComparison comparison_of(const Api& before, const Api& after) {
  return {.before = {.major = before.major, .toolkit_version = before.toolkit_version, .platform = before.platform},
          .after = {.major = after.major, .toolkit_version = after.toolkit_version, .platform = after.platform},
          .changes = compare_apis(before.libraries, after.libraries)};
}

/// The lines that the named toolkits belong to, each once.
std::vector<int> majors_of_toolkits(const Strings& roots, const std::vector<int>& registered) {
  Observer observer;
  Strings majors;
  for (const auto& root : roots) {
    const std::vector<Toolkit> found = inspect_toolkit_root(observer, fs::absolute(root));
    // Where there is no toolkit any line will do, since describing it is what reports the mistake.
    majors.push_back(std::to_string(found.empty() ? registered.front() : found.front().major));
  }
  return chosen_majors(majors, registered, observer);
}

/// In the order that the user named them, and otherwise from the older to the newer.
std::vector<int> majors_to_compare(const BuildOptions& options) {
  const std::vector<int> registered = registered_majors(options);
  if (options.cuda.empty() && options.toolkits.size() == 2) {
    return majors_of_toolkits(options.toolkits, registered);
  }
  std::vector<int> majors = all_or_chosen_majors(options.cuda, registered);
  if (options.cuda.empty() || contains(options.cuda, "all")) {
    std::ranges::sort(majors);
  }
  return majors;
}

Api describe_on_toolkit(BuildOptions options, int major, const std::string& toolkit) {
  options.toolkits = {toolkit};
  return std::move(describe_apis(options, {major}).front());
}

} // namespace

size_t ApiComparison::breaking_changes() const {
  return std::ranges::count_if(changes, [](const ApiChange& change) { return change.breaks.anyone(); });
}

ApiComparison compare_lines_or_toolkits(const BuildOptions& options) {
  const std::vector<int> majors = majors_to_compare(options);
  if (majors.size() == 1 && options.toolkits.size() == 2) {
    const Api before = describe_on_toolkit(options, majors[0], options.toolkits[0]);
    const Api after = describe_on_toolkit(options, majors[0], options.toolkits[1]);
    return comparison_of(before, after);
  }
  if (majors.size() == 2) {
    const std::vector<Api> apis = describe_apis(options, majors);
    return comparison_of(apis[0], apis[1]);
  }
  throw UsageError("diff compares two things: give --cuda twice, --toolkit twice, --platform twice, or --against FILE");
}

ApiComparison compare_platforms(const BuildOptions& before, const BuildOptions& after) {
  Observer observer;
  const std::vector<int> majors =
      chosen_majors(before.cuda, majors_on(after.platform, registered_majors(before)), observer);
  if (majors.size() != 1) {
    throw UsageError("two platforms are compared on one CUDA major, as in --cuda 13");
  }
  const Api first = std::move(describe_apis(before, majors).front());
  return comparison_of(first, describe_apis(after, majors).front());
}

std::vector<ApiComparison> compare_with_saved_api(BuildOptions options, const std::string& file) {
  std::vector<Api> saved = read_apis(file);
  if (!options.names_platform && !saved.empty()) {
    options.platform = saved.front().platform;
  }
  const std::vector<int> chosen = all_or_chosen_majors(options.cuda, registered_majors(options));
  if (!options.cuda.empty()) {
    std::erase_if(saved, [&](const Api& api) { return !contains(chosen, api.major); });
  }
  if (saved.empty()) {
    throw UsageError("{0} describes none of these lines; add them with `orchestrate diff --save {0}`", file);
  }

  std::vector<int> still_lines;
  std::vector<Api> dropped_lines;
  for (const Api& api : saved) {
    if (contains(chosen, api.major)) {
      still_lines.push_back(api.major);
    } else {
      dropped_lines.push_back({.major = api.major,
                               .toolkit_version = "(no longer a line)",
                               .libraries = nlohmann::json::object(),
                               .platform = options.platform});
    }
  }
  std::vector<Api> present = describe_apis(options, still_lines);
  present.insert(present.end(), dropped_lines.begin(), dropped_lines.end());

  std::vector<ApiComparison> comparisons;
  try {
    for (const Api& before : saved) {
      comparisons.push_back(comparison_of(before, *std::ranges::find(present, before.major, &Api::major)));
    }
  } catch (const nlohmann::json::exception& error) {
    throw UsageError("{} is damaged ({}); restore it, or remove it and save it anew", file, error.what());
  }
  return comparisons;
}

void save_api(const BuildOptions& options, const std::string& file) {
  const std::vector<int> majors = all_or_chosen_majors(options.cuda, registered_majors(options));
  std::vector<Api> apis = describe_apis(options, majors);
  // The file is read even when none of it is kept, so that one of another kind is never overwritten.
  if (fs::exists(file) && !fs::is_empty(file)) {
    for (Api& saved : read_apis(file)) {
      if (saved.platform != options.platform) {
        throw UsageError("{} describes {}; give each platform a file of its own", file, saved.platform.name());
      }
      if (!options.cuda.empty() && !contains(majors, saved.major)) {
        apis.push_back(std::move(saved));
      }
    }
  }
  os::replace_file(file, write_apis(apis), file + ".orchestrate-new");
}

} // namespace orchestrate
