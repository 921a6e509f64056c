// diff.

#include "api_diff/api.hpp"
#include "api_diff/api_changes.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "support/error.hpp"

namespace orchestrate::cli {
namespace {

using Pair = std::pair<Api, Api>;

Strings broken_by(const ApiChange& change) {
  Strings users = {change.breaks_python ? "python" : "", change.breaks_cimport ? "cimport" : ""};
  std::erase(users, "");
  return users;
}

void print_changes(const std::vector<ApiChange>& changes) {
  std::string library;
  for (const auto& change : changes) {
    if (std::exchange(library, change.library) != change.library) {
      fmt::print("{}\n", library);
    }
    const Strings users = broken_by(change);
    const std::string verdict = users.empty() ? "" : "  [breaks " + join(users, ", ") + "]";
    if (change.change == "added" || change.change == "removed") {
      fmt::print("  {} {} {}{}\n", change.change == "added" ? '+' : '-', change.kind, change.name, verdict);
    } else if (change.change.ends_with("signature")) {
      fmt::print("  ~ {} {}: {}{}\n      was {}\n      now {}\n", change.kind, change.name, change.change, verdict,
                 change.before, change.after);
    } else {
      fmt::print("  ~ {} {}: {} {} -> {}{}\n", change.kind, change.name, change.change, change.before, change.after,
                 verdict);
    }
  }
}

/// Returns whether anything breaks.
bool report(const std::vector<Pair>& pairs, const Arguments& arguments) {
  json comparisons = json::array();
  bool breaks = false;
  for (const auto& [before, after] : pairs) {
    const auto changes = compare_apis(before.libraries, after.libraries);
    const auto breaking = std::ranges::count_if(changes, [](const auto& each) { return !broken_by(each).empty(); });
    breaks = breaks || breaking > 0;
    json listed = json::array();
    for (const auto& change : changes) {
      listed.push_back({{"library", change.library},
                        {"kind", change.kind},
                        {"name", change.name},
                        {"change", change.change},
                        {"before", change.before},
                        {"after", change.after},
                        {"breaks", broken_by(change)}});
    }
    const auto side = [](const Api& api) {
      return json{{"cuda", api.major}, {"toolkit_version", api.toolkit_version}};
    };
    comparisons.push_back({{"before", side(before)}, {"after", side(after)}, {"changes", listed}});
    if (!arguments.json) {
      print_changes(changes);
      fmt::print("CUDA {}{} -> {}: {} changes, {} of them breaking\n", before.toolkit_version,
                 arguments.against.empty() ? "" : " as saved", after.toolkit_version, changes.size(), breaking);
    }
  }
  if (arguments.json) {
    print_json({{"breaking", breaks}, {"comparisons", comparisons}});
  }
  return breaks;
}

Pair describe_two_toolkits(const BuildOptions& options, int major) {
  const auto on = [&](const std::string& toolkit) {
    BuildOptions one = options;
    one.toolkits = {toolkit};
    return describe_api(one, major);
  };
  return {on(options.toolkits[0]), on(options.toolkits[1])};
}

/// The major of the toolkit at `root`, or `fallback` if there is none.
int major_of(Observer& observer, const std::string& root, int fallback) {
  const auto found = inspect_toolkit_root(observer, fs::absolute(root));
  return found.empty() ? fallback : found[0].major;
}

int save(const BuildOptions& options, const std::vector<int>& majors, const Arguments& arguments) {
  std::vector<Api> apis;
  for (const int major : majors) {
    apis.push_back(describe_api(options, major));
  }
  if (fs::exists(arguments.save) && !fs::is_empty(arguments.save)) {
    std::ranges::copy_if(read_apis(arguments.save), std::back_inserter(apis), [&](const Api& saved) {
      return !arguments.build.cuda.empty() && !contains(majors, saved.major);
    });
  }
  os::replace_file(arguments.save, write_apis(apis), arguments.save + ".orchestrate-new");
  print_path(arguments.save, arguments.json);
  return 0;
}

int compare_with_saved(const BuildOptions& options, const Manifest& manifest, const std::vector<int>& majors,
                       const Arguments& arguments) {
  std::vector<Pair> pairs;
  for (const Api& saved : read_apis(arguments.against)) {
    if (contains(majors, saved.major)) {
      pairs.emplace_back(saved, describe_api(options, saved.major));
    } else if (options.cuda.empty() && !contains(manifest.majors, saved.major)) {
      pairs.emplace_back(saved, Api{saved.major, "(no longer a line)", json::object()});
    }
  }
  if (pairs.empty()) {
    throw UsageError("{0} describes none of these lines; add them with `orchestrate diff --save {0}`",
                     arguments.against);
  }
  try {
    return report(pairs, arguments) ? 1 : 0;
  } catch (const json::exception& error) {
    throw UsageError("{} is damaged ({}); restore it, or remove it and save it anew", arguments.against, error.what());
  }
}

} // namespace

int diff(const Arguments& arguments) {
  const BuildOptions options = arguments.project();
  Observer observer;
  const Manifest manifest = load_manifest(observer, options.root);
  std::vector<int> majors = arguments.all_or_chosen(manifest.majors);
  if (!arguments.save.empty()) {
    return save(options, majors, arguments);
  }
  if (!arguments.against.empty()) {
    return compare_with_saved(options, manifest, majors, arguments);
  }
  if (options.toolkits.size() == 2 && options.cuda.empty()) {
    majors = chosen_majors({std::to_string(major_of(observer, options.toolkits[0], majors[0])),
                            std::to_string(major_of(observer, options.toolkits[1], majors[0]))},
                           manifest.majors, observer);
  } else if (options.cuda.empty() || contains(options.cuda, "all")) {
    std::ranges::sort(majors);
  }
  if (majors.size() == 1 && options.toolkits.size() == 2) {
    report({describe_two_toolkits(options, majors[0])}, arguments);
  } else if (majors.size() == 2) {
    report({{describe_api(options, majors[0]), describe_api(options, majors[1])}}, arguments);
  } else {
    throw UsageError("diff compares two things: give --cuda twice, --toolkit twice, or --against FILE");
  }
  return 0;
}

} // namespace orchestrate::cli
