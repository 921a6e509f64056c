// Runs the packaging scripts, and tells them what only the tool knows.

#include "dist/scripts.hpp"

#include "dist/json_for_python.hpp"
#include "dist/python_packages.hpp"
#include "engine/store.hpp"
#include "manifest/manifest.hpp"
#include "manifest/platform.hpp"
#include "support/binary.hpp"
#include "support/error.hpp"
#include "support/os/process.hpp"
#include "support/resources.hpp"

#include <nlohmann/json.hpp>

namespace orchestrate {
namespace {

using nlohmann::json;

constexpr std::string_view scripts_folder = "orchestrator/dist/scripts/";
/// The status with which main.py reports something that the user must correct.
constexpr int mistake_status = 2;
/// The one with which it refuses to make a distribution. Python's own for a crash is 1.
constexpr int refusal_status = 3;

/// The fields of Catalogue in request.py.
json describe_catalogue(Platform platform) {
  std::map<std::string, Strings> sonames_by_major;
  Strings hiding_major;
  json driver;
  for (const int major : catalogue_majors()) {
    for (const Recipe& recipe : catalogue(major, platform)) {
      append(sonames_by_major[std::to_string(major)], recipe.sonames);
      if (recipe.soname_hides_major) {
        append(hiding_major, recipe.sonames);
      }
      if (!recipe.supported_version_function.empty()) {
        driver = {{"soname", recipe.sonames.front()}, {"version_function", recipe.supported_version_function}};
      }
    }
  }
  return {{"sonames", sonames_by_major}, {"hiding_major", hiding_major}, {"driver", driver}};
}

/// Python looks beside main.py first, so these packages go before any that the environment has.
void write_scripts(const fs::path& folder) {
  for (const auto& [path, content] : resources()) {
    if (path.starts_with(scripts_folder)) {
      os::write_file(folder / path.substr(scripts_folder.size()), content);
    }
  }
  for (const auto& [path, content] : python_packages()) {
    os::write_file(folder / path, content);
  }
}

} // namespace

Strings run_packaging_script(const Python& python, json request) {
  request.update({{"program", os::own_executable().string()},
                  {"catalogue", describe_catalogue(python.platform)},
                  {"machine", python.platform.machine()},
                  {"plain_tag", python.platform.wheel_tag()},
                  {"oldest_python_tag", fmt::format("cp3{}", oldest_python_minor)}});
  Store store;
  const fs::path folder = store.make_folder();
  write_scripts(folder);
  os::write_file(folder / "request.json", json_for_python(request));
  const os::Outcome outcome =
      os::run({.argv = {python.executable, "-B", folder / "main.py", folder / "request.json", folder / "answer"},
               .environment = {{"PYTHONSAFEPATH", ""}, {"PYTHONUTF8", "1"}}});
  if (outcome.exit_status == mistake_status) {
    throw UsageError("{}", trim(outcome.err));
  }
  if (outcome.exit_status == refusal_status) {
    throw Error("{}", trim(outcome.err));
  }
  if (!outcome.succeeded()) {
    throw Error("packaging {}:\n{}", outcome.describe(), trim(outcome.err));
  }
  return split(os::read_file(folder / "answer").value(), std::string_view("\0", 1));
}

std::string describe_binaries(const Strings& files) {
  json described = json::array();
  for (const auto& file : files) {
    json facts;
    if (const auto library = binary::read_shared_library(file)) {
      facts = {{"machine", library->machine},
               {"needed", library->needed},
               {"run_paths", library->run_paths},
               {"needed_versions", library->needed_versions},
               {"python_modules", library->python_modules},
               {"cuda_majors", library->cuda_majors},
               {"is_dll", library->is_dll}};
    }
    described.push_back(std::move(facts));
  }
  // A binary's names need not be UTF-8.
  return described.dump(-1, ' ', /*ensure_ascii=*/true, json::error_handler_t::replace);
}

} // namespace orchestrate
