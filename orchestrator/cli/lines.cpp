// The commands plan, check, ci and ci run.

#include "ci/check.hpp"
#include "ci/plan.hpp"
#include "ci/steps.hpp"
#include "ci/workflow_file.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "support/log.hpp"

namespace orchestrate::cli {
namespace {

constexpr size_t most_reasons_shown = 5;

Monorepo monorepo_of(const CommonOptions& common) {
  Observer observer;
  return load_monorepo(observer, common.project().root, Platform::native());
}

/// What GitHub Actions takes as a job's `matrix`.
json matrix_of(const Plan& plan) {
  json jobs = json::array();
  for (const auto& selection : plan.selections) {
    jobs.push_back({{"project", selection.project}, {"cuda", selection.major}});
  }
  return {{"include", jobs}};
}

json json_of(const Plan& plan) {
  json selected = json::array();
  for (const auto& selection : plan.selections) {
    selected.push_back({{"project", selection.project},
                        {"cuda", selection.major},
                        {"build", !selection.targets.empty()},
                        {"targets", selection.targets},
                        {"tests", selection.test_reasons}});
  }
  return {{"base", plan.base}, {"changed", plan.changed_files}, {"selected", selected}, {"matrix", matrix_of(plan)}};
}

void print_reasons(const std::string& subject, Strings reasons) {
  if (reasons.size() > most_reasons_shown) {
    const size_t more = reasons.size() - most_reasons_shown;
    reasons.resize(most_reasons_shown);
    reasons.push_back(fmt::format("and {} more", more));
  }
  fmt::print("  {}: {}\n", subject, join(reasons, "; "));
}

void print_selection(const Selection& selection) {
  fmt::print("{} CUDA {}: {}\n", selection.project, selection.major,
             selection.targets.empty() ? "test" : "build and test");
  for (const auto& [target, reasons] : selection.targets) {
    print_reasons(target, reasons);
  }
  if (!selection.test_reasons.empty()) {
    print_reasons("(tests)", selection.test_reasons);
  }
}

json json_of(const std::string& project, const Checked& checked) {
  json lines = json::array();
  // The last build is the first line's again.
  for (size_t i = 0; i + 1 < checked.builds.size(); ++i) {
    const Built& built = checked.builds[i];
    lines.push_back({{"cuda", built.major}, {"key", built.key}, {"modules", checked.modules.at(built.major)}});
  }
  json problems = json::array();
  for (const auto& problem : checked.problems) {
    problems.push_back({{"cuda", problem.major}, {"module", problem.module}, {"problem", problem.text}});
  }
  return {{"project", project},
          {"platform", checked.builds.front().platform.name()},
          {"imported", checked.was_imported},
          {"lines", lines},
          {"problems", problems}};
}

void print_checked(std::string project, const Checked& checked) {
  if (const Platform platform = checked.builds.front().platform; !platform.is_native()) {
    project += " for " + platform.name();
  }
  for (const auto& problem : checked.problems) {
    const std::string place = problem.module.empty() ? "" : problem.module + ": ";
    fmt::print("FAIL {} CUDA {}: {}{}\n", project, problem.major, place, problem.text);
  }
  if (checked.problems.empty()) {
    Strings round_trip;
    for (const auto& built : checked.builds) {
      round_trip.push_back(std::to_string(built.major));
    }
    const std::string imports =
        checked.was_imported ? fmt::format("{} modules import", checked.modules.at(checked.builds.front().major).size())
                             : "this machine cannot import the modules";
    fmt::print("ok   {}: CUDA {}; {}, and nothing was rebuilt\n", project, join(round_trip, " -> "), imports);
  }
}

} // namespace

int plan(const CommonOptions& common, const PlanOptions& options) {
  const Monorepo monorepo = monorepo_of(common);
  const Plan made = plan_since(monorepo, options.since, all_or_chosen_majors(common.build.cuda, monorepo.majors()));
  if (common.json) {
    print_json(json_of(made));
  } else if (options.for_github) {
    fmt::print("matrix={}\nany={}\n", matrix_of(made).dump(), !made.selections.empty());
  } else if (made.selections.empty()) {
    fmt::print("nothing to build or test\n");
  } else {
    std::ranges::for_each(made.selections, print_selection);
  }
  return 0;
}

int check(const CommonOptions& common) {
  json listed = json::array();
  bool passed = true;
  for (const BuildOptions& options : common.project_on_each_platform()) {
    Observer observer;
    const Monorepo monorepo = load_monorepo(observer, options.root, options.platform);
    const std::vector<int> majors = majors_on(options.platform, all_or_chosen_majors(options.cuda, monorepo.majors()));
    // A project takes a while, so its text is printed as soon as it is done.
    for (const ProjectToCheck& project : projects_to_check(monorepo, majors)) {
      const Checked checked = check_project(options, *project.manifest, project.majors);
      passed = passed && checked.problems.empty();
      summarise(checked.builds);
      if (common.json) {
        listed.push_back(json_of(monorepo.name_of(*project.manifest), checked));
      } else {
        print_checked(monorepo.name_of(*project.manifest), checked);
      }
    }
  }
  if (common.json) {
    print_json({{"ok", passed}, {"projects", listed}});
  }
  return passed ? 0 : 1;
}

int ci(const CommonOptions& common, const CiOptions& options) {
  const WorkflowFile file = inspect_workflow_file(monorepo_of(common), options.workflow_file);
  const bool was_current = file.state == WorkflowFile::State::current;
  const bool fails_check = options.check_only && !was_current;
  if (fails_check) {
    const bool is_missing = file.state == WorkflowFile::State::missing;
    log::error(fmt::format("{} {}; run `orchestrate ci` and commit the result", file.path.string(),
                           is_missing ? "does not exist" : "is not what the manifest gives"));
  } else {
    update_workflow_file(file);
  }
  if (common.json) {
    print_json({{"path", file.path.string()}, {"was_current", was_current}});
  } else if (!fails_check) {
    fmt::print("{}\n", file.path.string());
  }
  return fails_check ? 1 : 0;
}

int ci_run(const CommonOptions& common, const CiRunOptions& options) {
  for (const BuildOptions& project : common.project_on_each_platform()) {
    run_workflow_step(project, options.step, options.wheels_folder, options.output);
  }
  return 0;
}

} // namespace orchestrate::cli
