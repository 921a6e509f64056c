// The checks of `doctor`. Each returns what it found, or throws an Error that says what is wrong.

#include "build/doctor.hpp"

#include "build/requirements.hpp"
#include "support/error.hpp"
#include "toolchain/compiler_choice.hpp"
#include "toolchain/dialect.hpp"
#include "toolchain/target_python.hpp"

#include <functional>

namespace orchestrate {
namespace {

std::string check_store() {
  const Store opened;
  return Store::location();
}

std::string check_compiler(const Compiler& compiler) {
  Store store;
  const fs::path folder = store.make_folder();
  os::write_file(folder / "probe.cpp", "#include <cstdint>\nnamespace a::b { inline std::int32_t c; }\n");
  Strings argv = compiler.command;
  // The fetched one's libraries were made by linking with them.
  append(argv, {"-std=c++17", compiler.fetched ? "-c" : "-shared", "-fPIC", "probe.cpp", "-o", "probe.out"});
  if (const os::Outcome outcome = os::run({.argv = argv, .directory = folder}); !outcome.succeeded()) {
    throw Error("{} cannot build a C++17 shared library:\n{}", compiler.description, trim(outcome.err));
  }
  return compiler.description;
}

CompilerPreference preference_of_project(Observer& observer, const fs::path& folder, Platform platform) {
  try {
    const std::optional<Manifest> project = load_nearest_manifest(observer, folder, platform);
    return project ? compiler_preference(observer, {*project}, project->majors) : CompilerPreference::usual;
  } catch (const Error&) {
    // The manifest has a check of its own.
    return CompilerPreference::usual;
  }
}

std::string check_cxx_library(Observer& observer, const CrossCompiler& fetched,
                              const std::optional<Manifest>& project) {
  if (fetched.has_cxx_library) {
    return fetched.library_folder();
  }
  for (const int major : project ? project->majors : std::vector<int>()) {
    if (needs_cxx_library(observer, *project, major)) {
      throw Error("the project's C++ needs it; run {}", command_that_installs(project->platform, major));
    }
  }
  return "not made, and not needed for bindings or C";
}

std::string check_scanner(const std::optional<Compiler>& compiler) {
  const fs::path scanner = os::own_executable().parent_path() / "orchestrate-scan";
  Store store;
  const fs::path folder = store.make_folder();
  os::write_file(folder / "probe.cpp", "int probe();\n");
  Strings argv = {scanner, "probe.cpp", "out", "reads", "--", "--"};
  // It asks a compiler for its macros, and `true` has none.
  append(argv, compiler ? compiler->command : Strings{"true"});
  const os::Outcome outcome = os::run({.argv = argv, .directory = folder});
  if (!outcome.succeeded()) {
    throw Error("{} {}; reinstall orchestrate, or the libclang that it was built with\n{}", scanner.string(),
                outcome.describe(), trim(outcome.err));
  }
  return scanner;
}

std::string describe_toolkits(const LineToolkits& found) {
  const Toolkit& toolkit = found.toolkit;
  if (found.with_nvcc) {
    return fmt::format("{} in {}, with {}", toolkit.version(), toolkit.root.string(), found.with_nvcc->nvcc);
  }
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
  std::optional<Compiler> compiler;
  run_check({.name = "compiler"}, [&] {
    const CompilerPreference preference = preference_of_project(observer, folder, options.platform);
    return check_compiler(compiler.emplace(choose_cxx_compiler(observer, options.platform, preference)));
  });
  run_check({.name = "scanner"}, [&] { return check_scanner(compiler); });
  run_check({.name = "python"}, [&] {
    python = described_for(observer, probe_python(observer, options.python), options.platform);
    require_python_headers(observer, python);
    return fmt::format("{} at {}", python.version(), python.executable);
  });
  run_check({.name = "manifest"}, [&] {
    project = load_nearest_manifest(observer, folder, options.platform);
    return project ? (project->root / manifest_file_name).string() : "none here";
  });

  if (compiler && compiler->fetched) {
    run_check({.name = "libc++"}, [&] { return check_cxx_library(observer, *compiler->fetched, project); });
  }

  const bool needs_toolkits = project || !options.cuda.empty();
  for (const int major :
       majors_on(options.platform, all_or_chosen_majors(options.cuda, project.value_or(Manifest()).majors))) {
    run_check({.name = fmt::format("CUDA {}", major), .required = needs_toolkits}, [&] {
      if (project) {
        return describe_toolkits(find_line_toolkits(observer, *project, major, options.toolkits, python));
      }
      const ToolkitRequest any = {.line = {.major = major},
                                  .named = options.toolkits,
                                  .python_path = python.path,
                                  .platform = options.platform};
      return describe_toolkits({.toolkit = find_toolkit(observer, any)});
    });
  }
  if (options.platform.is_native()) {
    run_check({.name = "driver", .required = false}, check_driver);
  } else {
    run_check({.name = "emulator", .required = false},
              [&] { return display_command(find_interpreter(observer, options.platform).command); });
  }
  return checks;
}

bool can_build(const std::vector<MachineCheck>& checks) {
  return std::ranges::all_of(checks, [](const MachineCheck& check) { return check.ok || !check.required; });
}

} // namespace orchestrate
