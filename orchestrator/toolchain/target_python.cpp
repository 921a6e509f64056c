// Describes, finds and fetches another platform's Python.

#include "toolchain/target_python.hpp"

#include "engine/observer.hpp"
#include "support/error.hpp"
#include "support/os/lock.hpp"
#include "toolchain/discovery.hpp"
#include "toolchain/fetching.hpp"

#include <set>

namespace orchestrate {
namespace {

/// qemu does not follow a program into those that it starts. With this as its `sys.executable`, Python can start
/// itself.
constexpr const char* emulating_script = R"(#!/bin/sh
exec qemu-{0} -L "${{0%/*}}/../{0}-conda-linux-gnu/sysroot" -0 "$0" "${{0%/*}}/python3" "$@"
)";
constexpr const char* emulating_script_path = "bin/emulated-python";

fs::path interpreter_folder(Observer& observer, Platform platform) {
  return user_toolkits_folder(observer, platform) / "python";
}

fs::path target_packages_folder(Observer& observer, Platform platform) {
  return user_toolkits_folder(observer, platform) / "packages";
}

/// The identifier that starts at `at`.
std::string word_at(const std::string& text, size_t at) {
  const auto is_outside = [](unsigned char letter) { return !std::isalnum(letter) && letter != '_'; };
  const auto start = text.begin() + static_cast<std::ptrdiff_t>(at);
  return {start, std::find_if(start, text.end(), is_outside)};
}

/// The name in the declaration that starts with the macro at `at`, as in `PyAPI_FUNC(int) _Py_NO_RETURN Py_Exit(int)`.
std::string name_declared_at(const std::string& header, size_t at) {
  const size_t end = std::min(header.find(';', at), header.size());
  for (size_t i = header.find(')', at); i < end; ++i) {
    std::string word = word_at(header, i);
    if (matches("Py*|_Py*", word) && word != upper(word) && !matches("*Py_NO_*|*Py_DEPRECATED*|_Py_*_FUNCTION", word)) {
      return word;
    }
    i += word.size();
  }
  return {};
}

void add_declared_names(const std::string& header, std::set<std::string>& lines) {
  for (size_t at = header.find("PyAPI_"); at != std::string::npos; at = header.find("PyAPI_", at + 1)) {
    const std::string macro = word_at(header, at);
    const std::string name = matches("PyAPI_FUNC|PyAPI_DATA", macro) ? name_declared_at(header, at) : "";
    if (name.empty()) {
      continue;
    }
    lines.insert(macro == "PyAPI_DATA" ? name + " DATA" : name);
    // Macros give these names to the functions that read a format.
    if (matches("PyArg_*Parse*|Py_*BuildValue|*PyObject_Call[FM]*", name) && !name.ends_with("_SizeT")) {
      lines.insert((name.starts_with('_') ? "" : "_") + name + "_SizeT");
    }
  }
}

} // namespace

Python described_for(Observer& observer, Python python, Platform platform) {
  if (platform.is_native()) {
    return python;
  }
  const std::string version = fmt::format("3{}{}", python.minor, python.free_threaded ? "t" : "");
  python.platform = platform;
  python.abi_tag = "cp" + version;
  python.extension_suffix = platform.is_windows() ? fmt::format(".cp{}-{}.pyd", version, platform.wheel_tag())
                                                  : fmt::format(".cpython-{}-{}.so", version, platform.triple());
  python.target_packages = target_packages_folder(observer, platform);
  return python;
}

std::string python_dll(const Python& python, bool is_limited) {
  return is_limited && python.has_limited_api() ? "python3.dll" : "python" + python.abi_tag.substr(2) + ".dll";
}

std::string python_dll_definition(const std::string& dll, const Strings& headers) {
  std::set<std::string> lines;
  for (const auto& header : headers) {
    add_declared_names(header, lines);
  }
  return fmt::format("LIBRARY {}\nEXPORTS\n{}\n", dll, join({lines.begin(), lines.end()}, "\n"));
}

bool can_be_emulated(Platform platform) {
  return !platform.is_windows() || platform.machine() == Platform::native().machine();
}

Interpreter find_interpreter(Observer& observer, Platform platform) {
  const std::string variable = platform.own_variable("ORCHESTRATE_PYTHON");
  const fs::path packages = target_packages_folder(observer, platform);
  Interpreter found = {.platform = platform,
                       .command = split_words(observer.variable(variable.c_str())),
                       .packages = observer.is_directory(packages) ? packages : ""};
  if (!found.command.empty()) {
    return found;
  }
  if (!can_be_emulated(platform)) {
    throw Error("this machine cannot run programs for {}; test the wheel on one that can, or set {} to a command that "
                "starts its Python",
                platform.name(), variable);
  }
  const fs::path folder = interpreter_folder(observer, platform);
  const fs::path program = folder / (platform.is_windows() ? "python.exe" : emulating_script_path);
  if (!observer.is_file(program)) {
    throw Error(
        "there is no Python for {0} here. Add --with-python to `orchestrate toolkit install --platform {0}`, or "
        "set {1} to a command that starts one",
        platform.name(), variable);
  }
  const std::string emulator = platform.is_windows() ? "wine" : "qemu-" + platform.machine();
  if (observer.find_program(emulator).empty()) {
    throw Error("running a Python for {} takes {}, which is not in PATH; install it ({} on Debian and Ubuntu)",
                platform.name(), emulator, platform.is_windows() ? "wine and wine64" : "qemu-user");
  }
  if (!platform.is_windows()) {
    found.command = {program};
    return found;
  }
  found.command = {emulator, program};
  // The last spares a new prefix the offer to download Mono and Gecko, and prefers the C runtime that comes with Python
  // to Wine's, which lacks functions that NumPy calls.
  for (const auto& [name, value] : os::Variables{{"WINEPREFIX", folder.parent_path() / "wine"},
                                                 {"WINEDEBUG", "-all"},
                                                 {"WINEDLLOVERRIDES", "mscoree,mshtml=;ucrtbase=n,b"}}) {
    if (observer.variable(name.c_str()).empty()) {
      found.environment[name] = value;
    }
  }
  return found;
}

std::string path_as_seen_on(Platform platform, const std::string& path) {
  return platform.is_windows() ? "Z:" + replace_all(path, "/", "\\") : path;
}

fs::path install_interpreter(const Python& python, Platform platform) {
  Observer observer;
  const std::string conda = find_conda(observer);
  if (conda.empty()) {
    throw Error("--with-python fetches from conda-forge, and none of micromamba, mamba and conda is in PATH; install "
                "one, or set {} to a command that starts a Python for {}",
                platform.own_variable("ORCHESTRATE_PYTHON"), platform.name());
  }
  fs::path folder = interpreter_folder(observer, platform);
  fs::create_directories(folder.parent_path());
  const auto lock = os::lock_byte(folder.parent_path() / ".lock");
  fill_anew(folder, [&](const fs::path& fresh) {
    // conda makes its own folder.
    fs::remove(fresh);
    Strings argv = conda_create_command(conda, fresh);
    append(argv, {"--platform", platform.conda_name(),
                  fmt::format("python{}=3.{}", python.free_threaded ? "-freethreading" : "", python.minor)});
    if (!platform.is_windows()) {
      argv.push_back(fmt::format("sysroot_{}=2.28", platform.conda_name()));
    }
    run_fetch(argv, "do without --with-python");
    if (!platform.is_windows()) {
      os::write_file(fresh / emulating_script_path, fmt::format(emulating_script, platform.machine()));
      fs::permissions(fresh / emulating_script_path, static_cast<fs::perms>(0755));
    }
  });
  return folder;
}

fs::path install_target_packages(const Python& python, Platform platform, Strings requirements) {
  constexpr const char* list = "requirements.txt";
  Observer observer;
  fs::path folder = target_packages_folder(observer, platform);
  fs::create_directories(folder.parent_path());
  const auto lock = os::lock_byte(folder.parent_path() / ".lock");
  // The first to name a package decides its version.
  for (const auto& earlier : split(os::read_file(folder / list).value_or(""), "\n")) {
    append_unique(requirements, earlier);
  }
  fill_anew(folder, [&](const fs::path& fresh) {
    fetch_wheels(python.executable, platform, WheelParts::all, requirements, fresh);
    os::write_file(fresh / list, join(requirements, "\n") + "\n");
  });
  return folder;
}

} // namespace orchestrate
