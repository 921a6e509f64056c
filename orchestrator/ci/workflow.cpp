// Fills in workflow.yml.in. There, `@name@` at the end of a line stands for a value, and the lines after
// `@if name@`, up to the next such line or `@end@`, are kept only if that condition holds.

#include "ci/workflow.hpp"

#include "support/error.hpp"
#include "support/quote.hpp"
#include "support/resources.hpp"

namespace orchestrate {
namespace {

// The whole history is needed by `plan`, and for a version that comes from tags.
constexpr std::string_view start_steps = R"(      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          submodules: recursive
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: @python@
)";

constexpr std::string_view install_step = R"(      - name: Install orchestrate
        run: python -m pip install -- "${TOOL:?name the wheel of orchestrate in ci.tool, or in the variable ORCHESTRATE_WHEEL}")";

// With no `ci.tool`. GitHub gives a pull request from a fork no variables, but lets it restore the default branch's
// caches, among which the job `keep-tool` puts the wheel.
constexpr std::string_view install_steps_with_variable =
    R"(      - if: github.event_name == 'pull_request' && env.TOOL == ''
        uses: actions/cache/restore@v5
        with:
          path: ~/orchestrate-wheel
          key: orchestrate-wheel-${{ github.run_id }}
          restore-keys: orchestrate-wheel-
      - name: Install orchestrate
        run: |
          shopt -s nullglob
          kept=(~/orchestrate-wheel/*.whl)
          wheel=${TOOL:-${kept[0]:-}}
          if [[ -z $wheel ]]; then
            echo "::error::Name the wheel of orchestrate in ci.tool, or in the variable ORCHESTRATE_WHEEL." \
              "Forks get no variables: with the variable, run this workflow once on the default branch."
            exit 1
          fi
          python -m pip install -- "$wheel")";

// A pull request can restore only its own store and the default branch's, which the nightly run saves.
constexpr std::string_view store_step = R"(      - uses: actions/cache@v5
        with:
          path: ~/.cache/orchestrate
          key: store-${{ env.PROJECT }}-${{ env.CUDA }}-${{ github.job }}-${{ github.sha }}
          restore-keys: |
            store-${{ env.PROJECT }}-${{ env.CUDA }}-
            store-${{ env.PROJECT }}-)";

constexpr std::string_view set_up_step = R"(      - name: Set up
        run: orchestrate -C "$PROJECT" ci run setup --cuda "$CUDA")";

/// A YAML string that GitHub takes literally.
std::string yaml_string(const std::string& text) {
  if (text.find("${{") != std::string::npos) {
    throw UsageError("GitHub would evaluate the expression in '{}'; rename it", text);
  }
  return quote(text);
}

std::string yaml_list(const Strings& items) {
  Strings quoted;
  std::ranges::transform(items, std::back_inserter(quoted), yaml_string);
  return "[" + join(quoted, ", ") + "]";
}

/// The `include` entries of each job's matrix.
struct Matrices {
  Strings projects;
  Strings gpu_lines;
  Strings wheels;
  Strings installs;
};

/// GitHub's own machine of that kind.
Strings usual_runner(Platform platform, const WorkflowSettings& settings) {
  if (platform.is_windows()) {
    return {platform.machine() == "x86_64" ? "windows-2025" : "windows-11-arm"};
  }
  return platform.machine() == "x86_64" ? settings.runner : Strings{"ubuntu-24.04-arm"};
}

/// `keys` are "name: value" pairs.
std::string matrix_row(const std::string& keys) { return "          - { " + keys + " }"; }

void add_wheel_rows(const std::string& line_keys, const std::vector<TargetSettings>& targets,
                    const WorkflowSettings& settings, Matrices& matrices) {
  const bool is_abi3 =
      std::ranges::all_of(targets, [](const auto& target) { return !target.is_module() || target.limited_api; });
  for (const auto& configuration : settings.configurations) {
    bool has_abi3_wheel = false;
    for (const auto& python : settings.pythons) {
      const std::string row =
          matrix_row(fmt::format("{}, python: {}, config: {}", line_keys, yaml_string(python), configuration));
      matrices.installs.push_back(row);
      // One abi3 wheel serves every Python with a GIL, and is tested on each.
      const bool is_free_threaded = python.ends_with('t');
      if (!is_abi3 || is_free_threaded) {
        matrices.wheels.push_back(row);
      } else if (!has_abi3_wheel) {
        matrices.wheels.push_back(row);
        has_abi3_wheel = true;
      }
    }
  }
}

void add_rows_of_platform(const fs::path& root, Platform platform, Matrices& matrices) {
  Observer observer;
  const Monorepo monorepo = load_monorepo(observer, root, platform);
  const WorkflowSettings& settings = monorepo.top.workflow;
  const Strings runner = settings.wheel_runner.empty() ? usual_runner(platform, settings) : settings.wheel_runner;
  for (const auto& project : monorepo.projects) {
    // A project of the repository may list fewer.
    const bool is_for_it = project.platforms.empty() || contains(project.platforms, platform);
    for (const int major : project.majors) {
      if (is_for_it && major >= platform.oldest_major()) {
        add_wheel_rows(fmt::format("project: {}, name: {}, cuda: {}, platform: {}, runner: {}",
                                   yaml_string(monorepo.name_of(project)), yaml_string(project.metadata("name").text),
                                   major, platform.name(), yaml_list(runner)),
                       project.targets.at(major), settings, matrices);
      }
    }
  }
}

Matrices matrices_of(const Monorepo& monorepo) {
  Matrices matrices;
  for (const auto& project : monorepo.projects) {
    const std::string project_key = "project: " + yaml_string(monorepo.name_of(project));
    matrices.projects.push_back(matrix_row(project_key));
    for (const int major : project.majors) {
      const std::string line_keys = fmt::format("{}, cuda: {}", project_key, major);
      if (!project.automation.at(major).gpu_test_command.empty()) {
        matrices.gpu_lines.push_back(matrix_row(line_keys));
      }
      if (monorepo.top.platforms.empty()) {
        add_wheel_rows(line_keys, project.targets.at(major), monorepo.top.workflow, matrices);
      }
    }
  }
  for (const Platform& platform : monorepo.top.platforms) {
    add_rows_of_platform(monorepo.top.root, platform, matrices);
  }
  return matrices;
}

/// By `@name@`.
using TemplateValues = std::map<std::string_view, std::string>;
/// By the whole line that starts a section, whether the section is kept.
using TemplateSections = std::map<std::string_view, bool>;

/// Replaces once, so that no value is read as a name.
std::string fill_line(std::string_view line, const TemplateValues& values) {
  if (const size_t start = line.find('@'); start != std::string_view::npos) {
    if (const auto value = values.find(line.substr(start)); value != values.end()) {
      return std::string(line.substr(0, start)) + value->second;
    }
  }
  return std::string(line);
}

std::string fill_template(std::string_view rest, const TemplateValues& values, const TemplateSections& sections) {
  std::string text;
  bool is_kept = true;
  while (!rest.empty()) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(line.size() + 1);
    if (sections.contains(line)) {
      is_kept = sections.at(line);
    } else if (is_kept) {
      text += fill_line(line, values) + "\n";
    }
  }
  return text;
}

} // namespace

std::string write_workflow(const Monorepo& monorepo, const std::string& folder, const std::string& file) {
  const WorkflowSettings& settings = monorepo.top.workflow;
  const Matrices matrices = matrices_of(monorepo);
  const bool takes_tool_from_variable = settings.tool.empty();
  const std::string start =
      fmt::format("{}{}", start_steps, takes_tool_from_variable ? install_steps_with_variable : install_step);
  const TemplateValues values = {
      {"@name@", yaml_string(fs::path(file).stem())},
      {"@file@", yaml_string(file)},
      {"@folder@", yaml_string(folder)},
      {"@tags@", yaml_list(settings.tags)},
      {"@nightly@", yaml_string(settings.nightly)},
      {"@tool@", takes_tool_from_variable ? "${{ vars.ORCHESTRATE_WHEEL }}" : yaml_string(settings.tool)},
      {"@runner@", yaml_list(settings.runner)},
      {"@gpu-runner@", yaml_list(settings.gpu_runner)},
      {"@store@", std::string(store_step)},
      {"@set-up@", std::string(set_up_step)},
      {"@start@", replace_all(start, "@python@", yaml_string(settings.pythons[0]))},
      {"@start-on-each-python@", replace_all(start, "@python@", "${{ matrix.python }}")},
      {"@check-out@",
       replace_all(std::string(start_steps.substr(0, start_steps.size() - 1)), "@python@", "${{ matrix.python }}")},
      {"@projects@", join(matrices.projects, "\n")},
      {"@gpu-lines@", join(matrices.gpu_lines, "\n")},
      {"@wheels@", join(matrices.wheels, "\n")},
      {"@installs@", join(matrices.installs, "\n")}};
  const TemplateSections sections = {{"@if gpu@", !matrices.gpu_lines.empty()},
                                     {"@if platforms@", !monorepo.top.platforms.empty()},
                                     {"@if one platform@", monorepo.top.platforms.empty()},
                                     {"@if variable@", takes_tool_from_variable},
                                     {"@if pypi@", settings.publishes_to_pypi},
                                     {"@if release@", contains(settings.configurations, "release")},
                                     {"@if debug@", contains(settings.configurations, "debug")},
                                     {"@end@", true}};
  return fill_template(resources().at("orchestrator/ci/workflow.yml.in"), values, sections);
}

} // namespace orchestrate
