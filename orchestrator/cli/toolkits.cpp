// The commands toolkit list, toolkit install and doctor.

#include "build/doctor.hpp"
#include "build/toolkit_fetch.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "toolchain/discovery.hpp"

namespace orchestrate::cli {
namespace {

json json_of(const Toolkit& toolkit) {
  return {{"cuda", toolkit.major},
          {"platform", toolkit.platform.name()},
          {"version", toolkit.version()},
          {"root", toolkit.root.string()},
          {"layout", toolkit.layout_name()},
          {"origin", toolkit.origin},
          {"nvcc", toolkit.nvcc.empty() ? json() : json(toolkit.nvcc)},
          {"include_dirs", toolkit.include_dirs},
          {"library_dirs", toolkit.library_dirs}};
}

void print_toolkits_as_json(const std::vector<Toolkit>& toolkits) {
  json listed = json::array();
  for (const auto& toolkit : toolkits) {
    listed.push_back(json_of(toolkit));
  }
  print_json({{"toolkits", listed}});
}

void print_toolkits_as_table(const std::vector<Toolkit>& toolkits) {
  std::vector<Strings> rows = {{"CUDA", "LAYOUT", "NVCC", "ROOT", "FOUND BY"}};
  for (const auto& toolkit : toolkits) {
    rows.push_back(
        {toolkit.version(), toolkit.layout_name(), toolkit.nvcc.empty() ? "no" : "yes", toolkit.root, toolkit.origin});
  }
  print_table(rows);
}

void print_fetched_toolkit(const FetchedToolkit& fetched) {
  if (fetched.added.empty()) {
    const Platform platform = fetched.toolkit.platform;
    fmt::print("installed CUDA {}{} in {}\n", fetched.toolkit.version(),
               platform.is_native() ? "" : " for " + platform.name(), fetched.folder.string());
  } else {
    fmt::print("completed CUDA {} in {} with {}, in {}\n", fetched.toolkit.version(), fetched.toolkit.root.string(),
               join(fetched.added, ", "), fetched.folder.string());
  }
}

json json_of(const MachineCheck& check) {
  return {{"name", check.name}, {"ok", check.ok}, {"required", check.required}, {"detail", check.detail}};
}

void print_machine_check(const MachineCheck& check) {
  constexpr size_t verdict_width = 5;
  constexpr size_t name_width = 10;
  const char* verdict = "ok";
  if (!check.ok) {
    verdict = check.required ? "FAIL" : "note";
  }
  const std::string indent(verdict_width + name_width, ' ');
  fmt::print("{:<{}}{:<{}}{}\n", verdict, verdict_width, check.name, name_width,
             replace_all(check.detail, "\n", "\n" + indent));
}

} // namespace

int toolkit_list(const CommonOptions& common) {
  Observer observer;
  const Strings python_path = probe_python(observer, common.build.python).path;
  std::vector<Toolkit> toolkits;
  for (const BuildOptions& options : common.each_platform()) {
    std::ranges::move(list_toolkits(observer, python_path, options.platform), std::back_inserter(toolkits));
  }
  if (common.json) {
    print_toolkits_as_json(toolkits);
  } else if (toolkits.empty()) {
    fmt::print("no CUDA toolkit was found; `orchestrate toolkit install 13` fetches one\n");
  } else {
    print_toolkits_as_table(toolkits);
  }
  return 0;
}

int toolkit_install(CommonOptions common, ToolkitOrder order) {
  if (const std::optional<Line> line = parse_line(order.version)) {
    common.build.cuda = {std::to_string(line->major)};
  }
  std::vector<FetchedToolkit> fetched;
  for (const BuildOptions& options : common.each_platform()) {
    order.platform = options.names_platform ? std::optional(options.platform) : std::nullopt;
    std::ranges::move(fetch_toolkit(order, fs::current_path(), options.python), std::back_inserter(fetched));
  }
  if (common.json) {
    std::vector<Toolkit> toolkits;
    std::ranges::transform(fetched, std::back_inserter(toolkits), &FetchedToolkit::toolkit);
    print_toolkits_as_json(toolkits);
  } else {
    std::ranges::for_each(fetched, print_fetched_toolkit);
  }
  return 0;
}

int doctor(const CommonOptions& common) {
  json listed = json::array();
  bool passed = true;
  for (const BuildOptions& options : common.each_platform()) {
    const std::vector<MachineCheck> checks = check_machine(options, fs::current_path());
    passed = passed && can_build(checks);
    for (const auto& check : checks) {
      listed.push_back(json_of(check));
      listed.back()["platform"] = options.platform.name();
    }
    if (!common.json) {
      fmt::print("{}", options.names_platform ? options.platform.name() + "\n" : "");
      std::ranges::for_each(checks, print_machine_check);
    }
  }
  if (common.json) {
    print_json({{"ok", passed}, {"checks", listed}});
  }
  return passed ? 0 : 1;
}

} // namespace orchestrate::cli
