// plan, check and ci.

#include "ci/check.hpp"
#include "ci/history.hpp"
#include "ci/plan.hpp"
#include "ci/steps.hpp"
#include "ci/workflow.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "support/error.hpp"
#include "support/log.hpp"

namespace orchestrate::cli {
namespace {

constexpr size_t most_reasons_shown = 5;

Monorepo monorepo_of(const Arguments& arguments) {
  Observer observer;
  return load_monorepo(observer, arguments.project().root);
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
  for (const auto& [name, reasons] : selection.targets) {
    print_reasons(name, reasons);
  }
  if (!selection.test_reasons.empty()) {
    print_reasons("(tests)", selection.test_reasons);
  }
}

json report_check(const std::string& name, const Checked& checked, bool as_json) {
  json problems = json::array();
  for (const auto& [major, module, text] : checked.problems) {
    problems.push_back({{"cuda", major}, {"module", module}, {"problem", text}});
    if (!as_json) {
      fmt::print("FAIL {} CUDA {}: {}{}\n", name, major, module.empty() ? "" : module + ": ", text);
    }
  }
  json lines = json::array();
  Strings trip;
  for (const auto& built : checked.builds) {
    trip.push_back(std::to_string(built.major));
    if (&built != &checked.builds.back()) {
      lines.push_back({{"cuda", built.major}, {"key", built.key}, {"modules", checked.modules.at(built.major)}});
    }
  }
  if (!as_json && problems.empty()) {
    fmt::print("ok   {}: CUDA {}; {} modules import, and nothing was rebuilt\n", name, join(trip, " -> "),
               lines[0]["modules"].size());
  }
  return {{"project", name}, {"lines", lines}, {"problems", problems}};
}

} // namespace

int plan(const Arguments& arguments) {
  const Monorepo monorepo = monorepo_of(arguments);
  const std::vector<int> majors = arguments.all_or_chosen(monorepo.majors());
  Plan made = plan_since(monorepo, arguments.since);
  std::erase_if(made.selections, [&](const Selection& selection) { return !contains(majors, selection.major); });

  json selected = json::array();
  json matrix = {{"include", json::array()}};
  for (const auto& [project, major, targets, test_reasons] : made.selections) {
    matrix["include"].push_back({{"project", project}, {"cuda", major}});
    selected.push_back({{"project", project},
                        {"cuda", major},
                        {"build", !targets.empty()},
                        {"targets", targets},
                        {"tests", test_reasons}});
  }
  if (arguments.json) {
    print_json({{"base", made.base}, {"changed", made.changed_files}, {"selected", selected}, {"matrix", matrix}});
  } else if (arguments.github) {
    fmt::print("matrix={}\nany={}\n", matrix.dump(), !selected.empty());
  } else if (selected.empty()) {
    fmt::print("nothing to build or test\n");
  } else {
    std::ranges::for_each(made.selections, print_selection);
  }
  return 0;
}

int check(const Arguments& arguments) {
  const Monorepo monorepo = monorepo_of(arguments);
  const std::vector<int> chosen = arguments.all_or_chosen(monorepo.majors());
  json projects = json::array();
  bool passed = true;
  for (const auto& project : monorepo.projects) {
    std::vector<int> majors = project.majors;
    std::erase_if(majors, [&](int major) { return !contains(chosen, major); });
    // Inside one project, its dependencies are built for it but have checks of their own.
    if (majors.empty() || (monorepo.top.projects.empty() && project.root != monorepo.top.root)) {
      continue;
    }
    const Checked checked = check_project(arguments.build, project, majors);
    summarise(checked.builds);
    projects.push_back(report_check(monorepo.name_of(project), checked, arguments.json));
    passed = passed && checked.problems.empty();
  }
  if (arguments.json) {
    print_json({{"ok", passed}, {"projects", projects}});
  }
  return passed ? 0 : 1;
}

int ci(const Arguments& arguments) {
  const Monorepo monorepo = monorepo_of(arguments);
  const fs::path& root = monorepo.top.root;
  const fs::path top = repository_top(root);
  const fs::path file = arguments.output.empty() ? top / ".github/workflows/orchestrate.yml"
                                                 : fs::absolute(arguments.output).lexically_normal();
  const std::string text = write_workflow(monorepo, root.lexically_relative(top), file.lexically_relative(root));
  const auto present = os::read_file(file);
  // A checkout on Windows may have changed the line ends.
  const bool is_current = present && replace_all(*present, "\r\n", "\n") == text;
  if (arguments.check && !is_current) {
    log::error(fmt::format("{} {}; run `orchestrate ci` and commit the result", file.string(),
                           present ? "is not what the manifest gives" : "does not exist"));
  } else if (!is_current) {
    if (present && present->find(workflow_notice) == std::string::npos) {
      throw UsageError("{} was not written by orchestrate; move it away, or choose another with -o", file.string());
    }
    os::replace_file(file, text, file.string() + ".orchestrate-new");
  }
  if (arguments.json) {
    print_json({{"path", file.string()}, {"was_current", is_current}});
  } else if (is_current || !arguments.check) {
    fmt::print("{}\n", file.string());
  }
  return arguments.check && !is_current ? 1 : 0;
}

int ci_run(const Arguments& arguments) {
  const BuildOptions options = arguments.project();
  const std::string& step = arguments.words[0];
  Observer observer;
  for (const int major : chosen_majors(options.cuda, load_manifest(observer, options.root).majors, observer)) {
    if (step == "setup") {
      set_up_line(options, major);
    } else if (step == "wheel-test") {
      test_wheel(options, major, arguments.output.empty() ? options.root / "dist" : fs::path(arguments.output));
    } else {
      test_line(options, major, step == "gpu-test");
    }
  }
  return 0;
}

} // namespace orchestrate::cli
