// The checks of `doctor`. Each returns what it found, or throws an Error that says what is wrong.

#include "build/doctor.hpp"

#include "build/requirements.hpp"
#include "support/error.hpp"

#include <functional>

namespace orchestrate {
namespace {

std::string check_store() {
  const Store opened;
  return Store::location();
}

std::string check_compiler(Observer& observer) {
  const Compiler compiler = probe_compiler(observer, Language::cxx);
  Store store;
  const fs::path folder = store.make_folder();
  os::write_file(folder / "probe.cpp", "#include <cstdint>\nnamespace a::b { inline std::int32_t c; }\n");
  Strings argv = compiler.command;
  append(argv, {"-std=c++17", "-shared", "-fPIC", "probe.cpp", "-o", "probe.so"});
  if (const os::Outcome outcome = os::run({.argv = argv, .directory = folder}); !outcome.succeeded()) {
    throw Error("{} cannot build a C++17 shared library:\n{}", compiler.description, trim(outcome.err));
  }
  return compiler.description;
}

std::string check_scanner(Observer& observer) {
  const fs::path scanner = os::own_executable().parent_path() / "orchestrate-scan";
  Store store;
  const fs::path folder = store.make_folder();
  os::write_file(folder / "probe.cpp", "int probe();\n");
  Strings argv = {scanner, "probe.cpp", "out", "reads", "--", "--"};
  append(argv, probe_compiler(observer, Language::cxx).command);
  const os::Outcome outcome = os::run({.argv = argv, .directory = folder});
  if (!outcome.succeeded()) {
    throw Error("{} {}; reinstall orchestrate, or the libclang that it was built with\n{}", scanner.string(),
                outcome.describe(), trim(outcome.err));
  }
  return scanner;
}

std::string check_toolkit(Observer& observer, const ToolkitRequest& request) {
  const Toolkit toolkit = find_toolkit(observer, request);
  const Strings& others = toolkit.completed_from;
  return fmt::format("{} in {}, {}{}", toolkit.version(), toolkit.root.string(),
                     toolkit.nvcc.empty() ? "without nvcc" : "with nvcc",
                     others.empty() ? "" : ", completed from " + join(others, " and "));
}

std::string check_driver() {
  const auto version = os::read_file("/proc/driver/nvidia/version");
  if (!version) {
    throw Error("no NVIDIA driver is loaded; building needs none");
  }
  return version->substr(0, version->find('\n'));
}

} // namespace

std::vector<MachineCheck> check_machine(const BuildOptions& options, const fs::path& folder) {
  std::vector<MachineCheck> checks;
  const auto run_check = [&](MachineCheck check, const std::function<std::string()>& test) {
    try {
      check.detail = test();
      check.ok = true;
    } catch (const Error& error) {
      check.detail = error.what();
    }
    checks.push_back(std::move(check));
  };

  Observer observer;
  // The search for toolkits uses these two if their own checks get that far, and does without otherwise.
  Python python;
  std::optional<Manifest> project;
  run_check({.name = "store"}, check_store);
  run_check({.name = "compiler"}, [&] { return check_compiler(observer); });
  run_check({.name = "scanner"}, [&] { return check_scanner(observer); });
  run_check({.name = "python"}, [&] {
    python = probe_python(observer, options.python);
    require_python_headers(observer, python);
    return fmt::format("{} at {}", python.version(), python.executable);
  });
  run_check({.name = "manifest"}, [&] {
    project = load_nearest_manifest(observer, folder);
    return project ? (project->root / manifest_file_name).string() : "none here";
  });

  const bool needs_toolkits = project || !options.cuda.empty();
  for (const int major : all_or_chosen_majors(options.cuda, project.value_or(Manifest()).majors)) {
    run_check({.name = fmt::format("CUDA {}", major), .required = needs_toolkits}, [&] {
      if (project) {
        return check_toolkit(observer, toolkit_request(observer, *project, major, options.toolkits, python));
      }
      return check_toolkit(observer, {.line = {.major = major}, .named = options.toolkits, .python_path = python.path});
    });
  }
  run_check({.name = "driver", .required = false}, check_driver);
  return checks;
}

bool can_build(const std::vector<MachineCheck>& checks) {
  return std::ranges::all_of(checks, [](const MachineCheck& check) { return check.ok || !check.required; });
}

} // namespace orchestrate
