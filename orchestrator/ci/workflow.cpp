#include "ci/workflow.hpp"

#include "support/error.hpp"
#include "support/quote.hpp"
#include "support/resources.hpp"

namespace orchestrate {
namespace {

// The whole history is needed to plan, and for a version that comes from tags.
constexpr std::string_view start_steps = R"(      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          submodules: recursive
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: @python@
      - name: Install orchestrate
        run: python -m pip install -- "${TOOL:?name the wheel of orchestrate in ci.tool, or in the variable ORCHESTRATE_WHEEL}")";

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

std::string scalar(const std::string& text) {
  if (text.find("${{") != std::string::npos) {
    throw UsageError("GitHub would evaluate the expression in '{}'; rename it", text);
  }
  return quote(text);
}

std::string list(const Strings& items) {
  Strings quoted;
  std::ranges::transform(items, std::back_inserter(quoted), scalar);
  return "[" + join(quoted, ", ") + "]";
}

/// The `include` entries of each job's matrix.
std::map<std::string, Strings> matrices(const Monorepo& monorepo) {
  const WorkflowSettings& settings = monorepo.top.workflow;
  std::map<std::string, Strings> rows = {{"gpu-lines", {}}};
  for (const auto& project : monorepo.projects) {
    const std::string start = "          - { project: " + scalar(monorepo.name_of(project));
    rows["projects"].push_back(start + " }");
    for (const int major : project.majors) {
      if (!project.automation.at(major).gpu_test_command.empty()) {
        rows["gpu-lines"].push_back(fmt::format("{}, cuda: {} }}", start, major));
      }
      const bool is_abi3 = std::ranges::all_of(project.extensions.at(major), &Extension::limited_api);
      for (const auto& configuration : settings.configurations) {
        bool has_abi3_wheel = false;
        for (const auto& python : settings.pythons) {
          const std::string row =
              fmt::format("{}, cuda: {}, python: {}, config: {} }}", start, major, scalar(python), configuration);
          rows["installs"].push_back(row);
          // One abi3 wheel serves every Python with a GIL, and is tested on each.
          if (!is_abi3 || python.ends_with('t') || !std::exchange(has_abi3_wheel, true)) {
            rows["wheels"].push_back(row);
          }
        }
      }
    }
  }
  return rows;
}

/// Replaces `@name@` in one pass, so that no value is read as a name.
std::string fill(std::string_view line, const std::map<std::string, std::string>& values) {
  const size_t open = line.find('@');
  const auto value = line.ends_with('@') && open + 1 < line.size()
                         ? values.find(std::string(line.substr(open + 1, line.size() - open - 2)))
                         : values.end();
  return value == values.end() ? std::string(line) : std::string(line.substr(0, open)) + value->second;
}

} // namespace

std::string write_workflow(const Monorepo& monorepo, const std::string& folder, const std::string& file) {
  const WorkflowSettings& settings = monorepo.top.workflow;
  std::map<std::string, std::string> values = {
      {"name", scalar(fs::path(file).stem())},
      {"file", scalar(file)},
      {"folder", scalar(folder)},
      {"tags", list(settings.tags)},
      {"nightly", scalar(settings.nightly)},
      {"tool", settings.tool.empty() ? "${{ vars.ORCHESTRATE_WHEEL }}" : scalar(settings.tool)},
      {"runner", list(settings.runner)},
      {"gpu-runner", list(settings.gpu_runner)},
      {"store", std::string(store_step)},
      {"set-up", std::string(set_up_step)},
      {"start", replace_all(std::string(start_steps), "@python@", scalar(settings.pythons[0]))},
      {"start-on-each-python", replace_all(std::string(start_steps), "@python@", "${{ matrix.python }}")}};
  for (const auto& [name, rows] : matrices(monorepo)) {
    values[name] = join(rows, "\n");
  }
  const std::map<std::string_view, bool> conditions = {{"@if gpu@", !values["gpu-lines"].empty()},
                                                       {"@if pypi@", settings.publishes_to_pypi},
                                                       {"@if release@", contains(settings.configurations, "release")},
                                                       {"@if debug@", contains(settings.configurations, "debug")},
                                                       {"@end@", true}};

  std::string text;
  bool is_included = true;
  for (std::string_view rest = resources().at("orchestrator/ci/workflow.yml.in"); !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(line.size() + 1);
    if (conditions.contains(line)) {
      is_included = conditions.at(line);
    } else if (is_included) {
      text += fill(line, values) + "\n";
    }
  }
  return text;
}

} // namespace orchestrate
