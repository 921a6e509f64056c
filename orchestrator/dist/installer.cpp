// Runs pip or uv, for `develop` and for the steps of a workflow.

#include "dist/installer.hpp"

#include "engine/store.hpp"
#include "support/error.hpp"
#include "support/log.hpp"
#include "support/os/process.hpp"

namespace orchestrate {
namespace {

Strings installer_for(const std::string& python) {
  if (os::run({.argv = {python, "-c", "import pip"}}).succeeded()) {
    return {python, "-m", "pip", "install", "--quiet"};
  }
  // An environment that uv made has no pip.
  return {"uv", "pip", "install", "--quiet", "--python", python};
}

} // namespace

void install_packages(const PackageInstall& install) {
  if (install.requirements.empty()) {
    return;
  }
  Strings argv = installer_for(install.python);
  append(argv, install.options);
  argv.emplace_back("--");
  append(argv, install.requirements);
  if (install.announce) {
    log::info(display_command(argv));
  }
  if (const os::Outcome outcome = os::run({.argv = argv, .show_output = true}); !outcome.succeeded()) {
    throw Error("{}`{}` {}; the environment needs pip or uv, and must allow installs", outcome.err,
                display_command(argv), outcome.describe());
  }
}

Built install_editable(const BuildOptions& options, const std::function<void(const std::vector<Built>&)>& report) {
  Store store;
  const MadeDistribution made =
      make_distribution(options, {.kind = Distribution::editable, .output = store.make_folder()});
  report(made.builds);
  const Built& built = made.builds.front();
  // First the project itself, even at the same version; then whatever it depends on.
  install_packages(
      {.python = built.python, .options = {"--force-reinstall", "--no-deps"}, .requirements = {made.path}});
  install_packages({.python = built.python, .requirements = {made.path}});
  return built;
}

} // namespace orchestrate
