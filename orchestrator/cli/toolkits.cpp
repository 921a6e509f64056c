// toolkit list, toolkit install and doctor.

#include "build/requirements.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "manifest/monorepo.hpp"
#include "support/error.hpp"
#include "toolchain/discovery.hpp"
#include "toolchain/install.hpp"

namespace orchestrate::cli {
namespace {

json describe(const Toolkit& toolkit) {
  return {{"cuda", toolkit.major},
          {"version", toolkit.version()},
          {"root", toolkit.root.string()},
          {"layout", toolkit.layout},
          {"origin", toolkit.origin},
          {"nvcc", toolkit.nvcc.empty() ? json() : json(toolkit.nvcc)},
          {"include_dirs", toolkit.include_dirs},
          {"library_dirs", toolkit.library_dirs}};
}

/// Nothing outside a project, and in one that orchestrate does not build.
std::optional<Manifest> surrounding_manifest(Observer& observer) {
  const auto root = find_project(fs::current_path());
  if (!root || observer.read(*root / manifest_file_name).value_or("").find("tool.orchestrate") == std::string::npos) {
    return std::nullopt;
  }
  Manifest manifest = load_top_manifest(observer, *root);
  return manifest.package.empty() ? std::nullopt : std::optional(std::move(manifest));
}

class Checklist {
public:
  /// `test` returns what it found, or throws what is wrong.
  void check(const std::string& name, const std::function<std::string()>& test, bool required = true) {
    try {
      checks.push_back({{"name", name}, {"ok", true}, {"required", required}, {"detail", test()}});
    } catch (const Error& error) {
      checks.push_back({{"name", name}, {"ok", false}, {"required", required}, {"detail", error.what()}});
      passed = passed && !required;
    }
  }

  json checks = json::array();
  bool passed = true;
};

std::string check_compiler(Observer& observer) {
  const Compiler compiler = probe_compiler(observer, Language::cxx);
  Store store;
  const fs::path folder = store.make_folder();
  os::write_file(folder / "probe.cpp", "#include <cstdint>\nnamespace a::b { inline std::int32_t c; }\n");
  Strings argv = compiler.command;
  append(argv, {"-std=c++17", "-shared", "-fPIC", "probe.cpp", "-o", "probe.so"});
  if (const os::Outcome outcome = os::run({argv, folder}); !outcome.succeeded()) {
    throw Error("{} cannot build a C++17 shared library:\n{}", compiler.description, trim(outcome.err));
  }
  return compiler.description;
}

std::string check_scanner() {
  const fs::path scanner = os::own_executable().parent_path() / "orchestrate-scan";
  Store store;
  const fs::path folder = store.make_folder();
  os::write_file(folder / "probe.cpp", "int probe();\n");
  if (const os::Outcome outcome = os::run({{scanner, "probe.cpp", "out", "reads", "--"}, folder});
      !outcome.succeeded()) {
    throw Error("{} {}; reinstall orchestrate, or the libclang that it was built with\n{}", scanner.string(),
                outcome.describe(), trim(outcome.err));
  }
  return scanner;
}

} // namespace

int toolkit_list(const Arguments& arguments) {
  Observer observer;
  json listed = json::array();
  std::vector<Strings> rows = {{"CUDA", "LAYOUT", "NVCC", "ROOT", "FOUND BY"}};
  for (const auto& toolkit : list_toolkits(observer, probe_python(observer, arguments.build.python).path)) {
    listed.push_back(describe(toolkit));
    rows.push_back(
        {toolkit.version(), toolkit.layout, toolkit.nvcc.empty() ? "no" : "yes", toolkit.root, toolkit.origin});
  }
  if (arguments.json) {
    print_json({{"toolkits", listed}});
  } else if (listed.empty()) {
    fmt::print("no CUDA toolkit was found; `orchestrate toolkit install 13` fetches one\n");
  } else {
    print_table(rows);
  }
  return 0;
}

int toolkit_install(const Arguments& arguments) {
  const std::string& version = arguments.words.at(0);
  const auto line = parse_line(version);
  if (!line) {
    throw UsageError("'{}' is not a CUDA major from 12 on, a release such as 12.4, or a range of releases", version);
  }
  const int major = line->major;
  Observer observer;
  InstallRequest request = {*line};
  if (const auto manifest = surrounding_manifest(observer); manifest && manifest->libraries.contains(major)) {
    request = toolkit_to_install(observer, load_with_dependencies(observer, manifest->root), major);
    request.line = is_number(version) ? request.line : *line;
  }
  request.with_nvcc = request.with_nvcc || arguments.with_nvcc;
  request.via = arguments.via;
  request.python = probe_python(observer, arguments.build.python).executable;
  for (const auto& name : arguments.libraries) {
    request.libraries.push_back(catalogue_recipe(name, major));
  }
  const fs::path root = install_toolkit(observer, request);

  Strings headers;
  for (const auto& library : request.libraries) {
    if (!library.conda_packages.empty() || !library.pip_packages.empty()) {
      append(headers, library.toolkit_headers);
    }
  }
  Observer afresh;
  Toolkit toolkit = find_toolkit(afresh, {request.line, headers, {root}, {}, request.with_nvcc});
  toolkit.origin = "orchestrate toolkit install";
  if (arguments.json) {
    print_json({{"toolkits", {describe(toolkit)}}});
  } else {
    fmt::print("installed CUDA {} in {}\n", toolkit.version(), root.string());
  }
  return 0;
}

int doctor(const Arguments& arguments) {
  Observer observer;
  Checklist list;
  Python python;
  std::optional<Manifest> manifest;
  list.check("store", [] { return Store(), Store::location().string(); });
  list.check("compiler", [&] { return check_compiler(observer); });
  list.check("scanner", check_scanner);
  list.check("python", [&] {
    python = probe_python(observer, arguments.build.python);
    require_python_headers(observer, python);
    return fmt::format("{} at {}", python.version(), python.executable);
  });
  list.check("manifest", [&] {
    manifest = surrounding_manifest(observer);
    return manifest ? (manifest->root / manifest_file_name).string() : "none here";
  });
  const Manifest project = manifest.value_or(Manifest());
  for (const int major : arguments.all_or_chosen(project.majors)) {
    list.check(
        fmt::format("CUDA {}", major),
        [&] {
          const Strings& named = arguments.build.toolkits;
          const Toolkit toolkit =
              find_toolkit(observer, manifest ? toolkit_request(observer, *manifest, major, named, python)
                                              : ToolkitRequest{{major}, {}, named, python.path});
          return fmt::format("{} in {}, {}", toolkit.version(), toolkit.root.string(),
                             toolkit.nvcc.empty() ? "without nvcc" : "with nvcc");
        },
        manifest || !arguments.build.cuda.empty());
  }
  list.check(
      "driver",
      [] {
        const auto version = os::read_file("/proc/driver/nvidia/version");
        if (!version) {
          throw Error("no NVIDIA driver is loaded; building needs none");
        }
        return version->substr(0, version->find('\n'));
      },
      false);

  if (arguments.json) {
    print_json({{"ok", list.passed}, {"checks", list.checks}});
  }
  for (const auto& check : arguments.json ? json::array() : list.checks) {
    fmt::print("{:<5}{:<10}{}\n",
               check["ok"]         ? "ok"
               : check["required"] ? "FAIL"
                                   : "note",
               check["name"].get<std::string>(), replace_all(check["detail"], "\n", "\n" + std::string(15, ' ')));
  }
  return list.passed ? 0 : 1;
}

} // namespace orchestrate::cli
