// Runs a short script in the interpreter, and records what decides that script's answer.

#include "toolchain/python.hpp"

#include "engine/field_reader.hpp"
#include "engine/observer.hpp"
#include "support/error.hpp"

namespace orchestrate {
namespace {

// Fields end in NUL, which no path holds. The first one absorbs whatever site hooks print. A list is lines, after
// one that keeps the field from being empty. Our own editables' hooks do nothing in a build.
constexpr const char* probe_script = R"(
import os, site, sys, sysconfig
get = sysconfig.get_config_var
fields = [".", sys.executable, "%s %d.%d" % ((sys.implementation.name,) + sys.version_info[:2]),
          "abi" + sys.abiflags, sysconfig.get_path("include"), get("EXT_SUFFIX")]
finders = [getattr(finder, "__module__", "") for finder in sys.meta_path + sys.path_hooks]
hooks = [getattr(sys.modules.get(name), "__file__", None) for name in finders
         if name.partition(".")[0] not in sys.stdlib_module_names and not name.startswith("_orchestrate_")]
fields += ["\n".join(["site"] + site.getsitepackages() + [site.getusersitepackages()]),
           "\n".join(["hooks"] + [file for file in hooks if file])]
sys.stdout.flush()
sys.stdout.buffer.write(b"".join(os.fsencode(field) + b"\0" for field in fields + sys.path if field))
)";

std::string interpreter_name(Observer& observer, const std::string& chosen) {
  if (!chosen.empty()) {
    return chosen;
  }
  const std::string environment = observer.variable("VIRTUAL_ENV");
  return environment.empty() ? "python3" : environment + "/bin/python";
}

Strings list_in(const std::string& field) {
  return split(field.substr(std::min(field.find('\n'), field.size())), "\n");
}

/// At start-up, each line of a .pth file adds a folder to the path if that folder exists.
void observe_path_files(Observer& observer, const Strings& site_folders) {
  for (const fs::path folder : site_folders) {
    for (const auto& name : observer.list(folder)) {
      if (!name.ends_with(".pth") || name.starts_with("_orchestrate_")) {
        continue;
      }
      for (const auto& line : split(observer.read(folder / name).value_or(""), "\r\n")) {
        if (!matches("#*|import[ \t]*", line)) {
          observer.kind(folder / trim(line));
        }
      }
    }
  }
}

/// Nothing unless the answer is whole, and CPython 3's.
std::optional<Python> read_answer(const std::string& printed) {
  constexpr std::string_view implementation = "cpython 3.";
  const Strings fields = split(printed, std::string_view("\0", 1));
  FieldReader reader(fields);
  reader.text(); // what site hooks printed
  Python python = {.executable = reader.text()};
  const std::string version = reader.text();
  const std::string abi = reader.text();
  python.include_dir = reader.text();
  python.extension_suffix = reader.text();
  python.site_folders = list_in(reader.text());
  python.import_hooks = list_in(reader.text());
  if (!version.starts_with(implementation) || python.extension_suffix.empty()) {
    return std::nullopt;
  }
  python.minor = std::stoi(version.substr(implementation.size()));
  const std::string abi_flags = abi.substr(std::string_view("abi").size());
  python.free_threaded = abi_flags.find('t') != std::string::npos;
  python.abi_tag = fmt::format("cp3{}{}", python.minor, abi_flags);
  while (!reader.at_end()) {
    python.path.push_back(reader.text());
  }
  return python;
}

} // namespace

std::string limited_api_define() { return fmt::format("Py_LIMITED_API=0x03{:02x}0000", oldest_python_minor); }

std::string Python::version() const { return fmt::format("3.{}{}", minor, free_threaded ? "t" : ""); }

std::string Python::command_to_add(const std::string& requirement) const {
  if (platform.is_native()) {
    return fmt::format("{} -m pip install {}", executable, display_command({requirement}));
  }
  return fmt::format("orchestrate toolkit install 13{} --package {}", platform.option(),
                     display_command({requirement}));
}

Python probe_python(Observer& observer, const std::string& chosen) {
  const std::string name = interpreter_name(observer, chosen);
  const std::string program = observer.find_program(name);
  if (program.empty()) {
    throw Error("cannot find the Python interpreter '{}'; install Python 3.{} or later, or name one with --python",
                name, oldest_python_minor);
  }
  for (const char* variable : {"PYTHONHOME", "PYTHONPATH", "PYTHONNOUSERSITE", "PYTHONUSERBASE", "HOME"}) {
    observer.variable(variable);
  }
  // -P keeps the working folder, where pyenv and its kin look for their settings, off sys.path.
  const Strings argv = {program, "-P", "-c", probe_script};
  const os::Outcome outcome =
      os::run({.argv = argv, .directory = fs::current_path(), .environment = {{"LC_ALL", "C"}}});
  std::optional<Python> answer = read_answer(outcome.out);
  if (!outcome.succeeded() || !answer) {
    throw Error("{} is not a working CPython 3.{} or later; name one with --python\n{}", program, oldest_python_minor,
                trim(outcome.err));
  }
  Python python = std::move(*answer);
  // An editable install keeps its build requirements there, and puts its own last build on the path.
  append(python.path, split(observer.variable("ORCHESTRATE_PACKAGES"), ":"));
  std::erase_if(python.path,
                [](const auto& folder) { return folder.find("/build/.orchestrate/") != std::string::npos; });

  observe_path_files(observer, python.site_folders);

  // These say which interpreter runs, unless the program is a shim; then only asking again does.
  observer.digest(program);
  observer.digest(fs::path(program).parent_path().parent_path() / "pyvenv.cfg");
  if (observer.real_path(program) != observer.real_path(python.executable)) {
    observer.remember_output(argv, fs::current_path(), outcome);
  }
  return python;
}

void require_python_headers(Observer& observer, const Python& python) {
  if (!observer.is_file(python.include_dir + "/Python.h")) {
    throw Error("Python {} has no Python.h in {}; install its headers (python3-dev on Debian and Ubuntu, "
                "python3-devel on Fedora), or choose another with --python",
                python.version(), python.include_dir);
  }
}

} // namespace orchestrate
