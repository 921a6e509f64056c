// Runs package managers and scripts, and replaces the folders that they fill.

#include "toolchain/fetching.hpp"

#include "engine/observer.hpp"
#include "engine/store.hpp"
#include "support/error.hpp"
#include "support/log.hpp"
#include "support/resources.hpp"

namespace orchestrate {

std::string find_conda(Observer& observer) {
  for (const std::string& name : {std::string("micromamba"), observer.variable("MAMBA_EXE"), std::string("mamba"),
                                  std::string("conda"), observer.variable("CONDA_EXE")}) {
    if (std::string path = observer.find_program(name); !path.empty()) {
      return path;
    }
  }
  return {};
}

Strings conda_create_command(const std::string& conda, const fs::path& prefix) {
  return {conda, "create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge"};
}

Strings pip_install_command(const std::string& python, const fs::path& folder) {
  return {python, "-m", "pip", "install", "--no-compile", "--only-binary=:all:", "--target", folder};
}

void run_fetch(const Strings& argv, const char* alternative) {
  log::info(display_command(argv));
  if (const os::Outcome outcome = os::run({.argv = argv, .show_output = true}); !outcome.succeeded()) {
    throw Error("{}{} {}; nothing was changed. Mend the cause shown above, or {}.", outcome.err, argv[0],
                outcome.describe(), alternative);
  }
}

void run_fetch_script(const std::string& python, const std::string& name, const Strings& arguments,
                      const char* alternative) {
  Store store;
  const fs::path script = store.make_folder() / name;
  os::write_file(script, resources().at("orchestrator/toolchain/" + name));
  Strings argv = {python, script};
  append(argv, arguments);
  run_fetch(argv, alternative);
}

void fetch_wheels(const std::string& python, Platform platform, WheelParts parts, const Strings& requirements,
                  const fs::path& folder) {
  Strings arguments = {folder};
  append(arguments, requirements);
  if (parts == WheelParts::all) {
    arguments.emplace_back("--whole");
  }
  if (!platform.is_native()) {
    append(arguments, {"--tag", platform.wheel_tag(), "--machine", platform.python_machine()});
  }
  run_fetch_script(python, "fetch_wheels.py", arguments,
                   platform.is_native() ? "try without --headers-only" : "name another release");
}

void replace_folder(const fs::path& folder, const fs::path& fresh) {
  fs::create_directories(fresh);
  if (!fs::exists(folder) || !os::exchange(fresh, folder)) {
    fs::remove_all(folder);
    fs::rename(fresh, folder);
  }
}

void fill_anew(const fs::path& folder, const std::function<void(const fs::path& fresh)>& fill) {
  const fs::path fresh = folder.parent_path() / ("." + folder.filename().string() + "-new");
  fs::remove_all(fresh);
  fs::create_directories(fresh);
  try {
    fill(fresh);
  } catch (...) {
    fs::remove_all(fresh);
    throw;
  }
  replace_folder(folder, fresh);
  fs::remove_all(fresh);
}

} // namespace orchestrate
