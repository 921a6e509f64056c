#include "toolchain/python.hpp"

#include "support/error.hpp"

namespace orchestrate {
namespace {

constexpr size_t fixed_fields = 6;

// Fields end in NUL, which no path holds. The first one absorbs whatever site hooks print.
constexpr const char* probe_script = R"(
import os, sys, sysconfig
get = sysconfig.get_config_var
fields = [".", sys.executable, "%s %d.%d" % ((sys.implementation.name,) + sys.version_info[:2]),
          "abi" + sys.abiflags, sysconfig.get_path("include"), get("EXT_SUFFIX")]
sys.stdout.flush()
sys.stdout.buffer.write(b"".join(os.fsencode(field) + b"\0" for field in fields + sys.path if field))
)";

} // namespace

std::string Python::version() const { return fmt::format("3.{}{}", minor, free_threaded ? "t" : ""); }

Python probe_python(Observer& observer, const std::string& chosen) {
  const std::string environment = observer.variable("VIRTUAL_ENV");
  const std::string name = !chosen.empty() ? chosen : environment.empty() ? "python3" : environment + "/bin/python";
  const std::string program = observer.find_program(name);
  if (program.empty()) {
    throw Error("cannot find the Python interpreter '{}'; install Python 3.{} or later, or name one with --python",
                name, oldest_python_minor);
  }
  for (const char* variable : {"PYTHONHOME", "PYTHONPATH", "PYTHONNOUSERSITE", "PYTHONUSERBASE"}) {
    observer.variable(variable);
  }
  // -P keeps the working folder, where pyenv and its kin look for their settings, off sys.path.
  const Strings argv = {program, "-P", "-c", probe_script};
  const os::Outcome outcome = os::run({argv, fs::current_path(), {{"LC_ALL", "C"}}});
  const Strings fields = split(outcome.out, std::string_view("\0", 1));
  if (!outcome.succeeded() || fields.size() < fixed_fields || !fields[2].starts_with("cpython 3.")) {
    throw Error("{} is not a working CPython 3.{} or later; name one with --python\n{}", program, oldest_python_minor,
                trim(outcome.err));
  }
  Python python;
  python.executable = fields[1];
  python.minor = std::stoi(fields[2].substr(fields[2].find('.') + 1));
  python.free_threaded = fields[3].find('t') != std::string::npos;
  python.abi_tag = fmt::format("cp3{}{}", python.minor, fields[3].substr(3));
  python.include_dir = fields[4];
  python.extension_suffix = fields[5];
  python.path.assign(fields.begin() + fixed_fields, fields.end());

  // An editable install keeps its build requirements there, and puts its own last build on the path.
  append(python.path, split(observer.variable("ORCHESTRATE_PACKAGES"), ":"));
  std::erase_if(python.path,
                [](const auto& folder) { return folder.find("/build/.orchestrate/") != std::string::npos; });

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
