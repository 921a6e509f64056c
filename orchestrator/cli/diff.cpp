// The command diff.

#include "api_diff/diff.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"

namespace orchestrate::cli {
namespace {

Strings broken_callers(const Breaks& breaks) {
  Strings callers;
  if (breaks.python) {
    callers.emplace_back("python");
  }
  if (breaks.cimport) {
    callers.emplace_back("cimport");
  }
  return callers;
}

json json_of(const ApiComparison::Side& side) {
  return {{"cuda", side.major}, {"toolkit_version", side.toolkit_version}, {"platform", side.platform.name()}};
}

json json_of(const ApiComparison& comparison) {
  json changes = json::array();
  for (const auto& change : comparison.changes) {
    changes.push_back({{"library", change.library},
                       {"kind", name_of(change.kind)},
                       {"name", change.name},
                       {"change", name_of(change.change)},
                       {"before", change.before},
                       {"after", change.after},
                       {"breaks", broken_callers(change.breaks)}});
  }
  return {{"before", json_of(comparison.before)}, {"after", json_of(comparison.after)}, {"changes", changes}};
}

void print_change(const ApiChange& change) {
  const std::string subject = fmt::format("{} {}", name_of(change.kind), change.name);
  std::string verdict;
  if (change.breaks.anyone()) {
    verdict = fmt::format("  [breaks {}]", join(broken_callers(change.breaks), ", "));
  }
  switch (change.change) {
  case ApiChange::Change::added: fmt::print("  + {}{}\n", subject, verdict); break;
  case ApiChange::Change::removed: fmt::print("  - {}{}\n", subject, verdict); break;
  case ApiChange::Change::signature:
  case ApiChange::Change::python_signature:
    fmt::print("  ~ {}: {}{}\n      was {}\n      now {}\n", subject, name_of(change.change), verdict, change.before,
               change.after);
    break;
  default: fmt::print("  ~ {}: {} {} -> {}{}\n", subject, name_of(change.change), change.before, change.after, verdict);
  }
}

/// `remark` follows the first toolkit's version in the summary.
void print_comparison(const ApiComparison& comparison, std::string_view remark) {
  std::string library;
  for (const auto& change : comparison.changes) {
    if (change.library != library) {
      library = change.library;
      fmt::print("{}\n", library);
    }
    print_change(change);
  }
  const auto title = [&](const ApiComparison::Side& side) {
    const bool platforms_differ = comparison.before.platform != comparison.after.platform;
    return side.toolkit_version + (platforms_differ ? " for " + side.platform.name() : "");
  };
  fmt::print("CUDA {}{} -> {}: {} changes, {} of them breaking\n", title(comparison.before), remark,
             title(comparison.after), comparison.changes.size(), comparison.breaking_changes());
}

bool anything_breaks(const std::vector<ApiComparison>& comparisons) {
  return std::ranges::any_of(comparisons, [](const ApiComparison& each) { return each.breaking_changes() > 0; });
}

void report_comparisons(const CommonOptions& common, const std::vector<ApiComparison>& comparisons,
                        std::string_view remark = "") {
  if (common.json) {
    json listed = json::array();
    for (const auto& comparison : comparisons) {
      listed.push_back(json_of(comparison));
    }
    print_json({{"breaking", anything_breaks(comparisons)}, {"comparisons", listed}});
  } else {
    for (const auto& comparison : comparisons) {
      print_comparison(comparison, remark);
    }
  }
}

} // namespace

int diff(const CommonOptions& common, const DiffOptions& options) {
  if (const auto platforms = common.project_on_each_platform();
      platforms.size() == 2 && options.save_to.empty() && options.against.empty()) {
    report_comparisons(common, {compare_platforms(platforms[0], platforms[1])});
    return 0;
  }
  const BuildOptions project = common.project_on_one_platform();
  if (!options.save_to.empty()) {
    save_api(project, options.save_to);
    print_path(common, options.save_to);
    return 0;
  }
  if (!options.against.empty()) {
    const std::vector<ApiComparison> comparisons = compare_with_saved_api(project, options.against);
    report_comparisons(common, comparisons, " as saved");
    return anything_breaks(comparisons) ? 1 : 0;
  }
  // Two toolkits are expected to differ, so what breaks between them is no failure.
  report_comparisons(common, {compare_lines_or_toolkits(project)});
  return 0;
}

} // namespace orchestrate::cli
