// wheel, sdist, develop and verify.

#include "build/requirements.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "dist/distribution.hpp"
#include "manifest/monorepo.hpp"
#include "support/error.hpp"

namespace orchestrate::cli {
namespace {

int make(const Arguments& arguments, Distribution kind) {
  const BuildOptions options = arguments.project();
  const MadeDistribution made = make_distribution(
      options, {kind, arguments.output.empty() ? options.root / "dist" : fs::path(arguments.output), arguments.suffix});
  summarise(made.builds);
  print_path(made.path, arguments.json);
  return 0;
}

void install_editable(const BuildOptions& options) {
  Store store;
  const MadeDistribution made = make_distribution(options, {Distribution::editable, store.make_folder()});
  summarise(made.builds);
  const std::string& python = made.builds[0].python;
  // An environment that uv made has no pip.
  const bool has_pip = os::run({{python, "-c", "import pip"}}).succeeded();
  const Strings install = has_pip ? Strings{python, "-m", "pip", "install", "--quiet"}
                                  : Strings{"uv", "pip", "install", "--quiet", "--python", python};
  // First the project itself, even at the same version; then whatever it depends on.
  for (const Strings& more : {Strings{"--force-reinstall", "--no-deps", made.path}, Strings{made.path}}) {
    Strings argv = install;
    append(argv, more);
    if (const os::Outcome outcome = os::run({.argv = argv, .show_output = true}); !outcome.succeeded()) {
      throw Error("{}`{}` {}; the environment needs pip or uv, and must allow installs", outcome.err,
                  display_command(argv), outcome.describe());
    }
  }
  fmt::print("installed for CUDA {} in {}\n", made.builds[0].major, python);
}

} // namespace

int wheel(const Arguments& arguments) {
  if (arguments.requirements) {
    print_json(build_requirements(arguments.project()));
    return 0;
  }
  return make(arguments, arguments.metadata   ? Distribution::metadata
                         : arguments.editable ? Distribution::editable
                                              : Distribution::wheel);
}

int sdist(const Arguments& arguments) { return make(arguments, Distribution::sdist); }

int develop(const Arguments& arguments) {
  BuildOptions options = arguments.project();
  Observer observer;
  const std::vector<Manifest> projects = load_with_dependencies(observer, options.root);
  // A dependency's own default may be another line.
  if (options.cuda.empty()) {
    options.cuda = {std::to_string(chosen_majors({}, projects.back().majors, observer)[0])};
  }
  for (const auto& project : projects) {
    options.root = project.root;
    install_editable(options);
  }
  return 0;
}

int verify(const Arguments& arguments) {
  json wheels = json::array();
  bool passed = true;
  for (const auto& file : arguments.words) {
    if (!fs::is_regular_file(file)) {
      throw UsageError("there is no file {}", file);
    }
    const Strings problems = verify_wheel(file, arguments.build.python);
    wheels.push_back({{"path", file}, {"problems", problems}});
    passed = passed && problems.empty();
    if (!arguments.json) {
      fmt::print("{}:{}\n", file, problems.empty() ? " ok" : "\n  " + join(problems, "\n  "));
    }
  }
  if (arguments.json) {
    print_json({{"ok", passed}, {"wheels", wheels}});
  }
  return passed ? 0 : 1;
}

} // namespace orchestrate::cli
