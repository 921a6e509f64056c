// wheel, sdist, develop and verify.

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "package/distribution.hpp"
#include "support/error.hpp"

namespace orchestrate::cli {
namespace {

int make(const Arguments& arguments, Distribution kind) {
  const BuildOptions options = arguments.project();
  const MadeDistribution made = make_distribution(
      options, {kind, arguments.output.empty() ? options.root / "dist" : fs::path(arguments.output), arguments.suffix});
  summarise(made.builds);
  if (arguments.json) {
    print_json({{"path", made.path}});
  } else {
    fmt::print("{}\n", made.path);
  }
  return 0;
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
  Store store;
  const MadeDistribution made = make_distribution(arguments.project(), {Distribution::editable, store.make_folder()});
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
