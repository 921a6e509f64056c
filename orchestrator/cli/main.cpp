// The program: it declares the command line, runs the chosen command, and turns errors into exit statuses.
// This is the only file that sees CLI11, which is slow to compile. Options appear in `--help` in the
// order in which they are added.

#include "cli/commands.hpp"
#include "cli/completion.hpp"
#include "dist/project_inputs.hpp"
#include "dist/scripts.hpp"
#include "support/error.hpp"
#include "support/log.hpp"

#include <CLI/CLI.hpp>

#include <span>

namespace orchestrate::cli {
namespace {

constexpr int failure_status = 1;
constexpr int usage_status = 2;

struct CommandHelp {
  const char* name;
  const char* summary;
  /// The words after "orchestrate".
  const char* example;
};

/// An option that takes one value each time, and may be repeated.
CLI::Option* add_list(CLI::App& command, const char* name, Strings& values, const char* help) {
  return command.add_option(name, values, help)->allow_extra_args(false);
}

/// Any further words go to the option too, so that it is the one to refuse them.
CLI::Option* require_one_word(CLI::Option* positional) { return positional->required()->allow_extra_args(); }

/// CLI11 would split a word such as "[1,2]" into several. Each word that starts so gets this after it while it is
/// parsed. No real argument holds it.
constexpr char word_guard = '\0';

/// In reverse, as CLI11 takes them.
Strings guarded_words(std::span<char*> arguments) {
  Strings words;
  for (const std::string word : arguments) {
    words.push_back(word.starts_with('[') ? word + word_guard : word);
  }
  return {words.rbegin(), words.rend()};
}

/// Has every option of the command, and of those within it, take the guard off its values.
void unguard_values(CLI::App& command) {
  for (CLI::Option* option : command.get_options()) {
    option->transform([](const std::string& word) { return word.substr(0, word.find(word_guard)); });
  }
  for (CLI::App* inner : command.get_subcommands([](CLI::App*) { return true; })) {
    unguard_values(*inner);
  }
}

CommandShape shape_of(CLI::App& command) {
  CommandShape shape = {.name = command.get_name()};
  for (const CLI::Option* option : command.get_options()) {
    if (option->get_positional()) {
      shape.positional = option->get_name();
    } else {
      shape.options.push_back({.names = split(option->get_name(/*positional=*/false, /*all_options=*/true), ","),
                               .takes_value = option->get_items_expected_max() > 0});
    }
  }
  for (CLI::App* inner : command.get_subcommands([](CLI::App*) { return true; })) {
    shape.commands.push_back(shape_of(*inner));
  }
  return shape;
}

class CommandLine {
public:
  CommandLine() {
    app_.set_version_flag("--version", "orchestrate " ORCHESTRATE_VERSION);
    app_.footer("Example:\n  orchestrate init nvrtc && orchestrate build --cuda 12\n\n`orchestrate COMMAND --help` "
                "describes a command.");
    add_global_options(app_);
  }

  int run(int argc, char** argv) {
    declare_commands(argc > 1 ? argv[1] : "");
    if (argc > 1 && argv[1] == complete_option) {
      for (const auto& word : completions(shape_of(app_), {argv + 2, argv + argc})) {
        fmt::print("{}\n", word);
      }
      return 0;
    }
    unguard_values(app_);
    try {
      app_.parse(guarded_words({argv + 1, argv + argc}));
    } catch (const CLI::ParseError& error) {
      // This is how CLI11 reports --help and --version.
      if (error.get_exit_code() == 0) {
        return app_.exit(error);
      }
      throw UsageError("{}{}\nSee `{}`.", error.what(), suggestion(), help_command());
    }
    if (!chosen_) {
      fmt::print(stderr, "{}", app_.help());
      return usage_status;
    }
    apply_global_options();
    if (configuration_ == "debug") {
      common_.build.configuration = Configuration::debug;
    }
    common_.build.jobserver = &jobserver_;
    return chosen_();
  }

private:
  /// Runs a command, and returns the exit status.
  using Handler = std::function<int()>;

  /// Declaring every command takes longer than a build with nothing to do, so `build` and `run` go without the rest.
  void declare_commands(std::string_view first_argument) {
    declare_build();
    declare_run();
    if (first_argument == "build" || first_argument == "run") {
      return;
    }
    declare_explain();
    declare_clean();
    declare_gc();
    declare_toolkit();
    declare_doctor();
    declare_init();
    declare_add();
    declare_coverage();
    declare_docs();
    declare_stand_ins();
    declare_develop();
    declare_wheel();
    declare_sdist();
    declare_verify();
    declare_diff();
    declare_plan();
    declare_check();
    declare_ci();
    declare_completion();
  }

  CLI::App& add_command(CLI::App& parent, const CommandHelp& help, const Handler& handler) {
    CLI::App& command = *parent.add_subcommand(help.name, help.summary);
    command.footer(std::string("Example:\n  orchestrate ") + help.example);
    // For `ci run` both commands are called back, the inner one first.
    command.callback([this, handler] {
      if (!chosen_) {
        chosen_ = handler;
      }
    });
    add_global_options(command);
    return command;
  }

  /// "; did you mean ...?" for the first word that the innermost command did not know, or "".
  std::string suggestion() {
    CLI::App* innermost = &app_;
    while (!innermost->get_subcommands().empty()) {
      innermost = innermost->get_subcommands()[0];
    }
    const Strings unknown = innermost->remaining();
    if (unknown.empty()) {
      return "";
    }
    Strings known;
    // With a filter it gives the declared commands, and without one those that were used.
    for (const auto* command : innermost->get_subcommands([](CLI::App*) { return true; })) {
      known.push_back(command->get_name());
    }
    for (const auto* option : innermost->get_options()) {
      known.push_back(option->get_name());
    }
    return did_you_mean(unknown[0], known);
  }

  std::string help_command() const {
    if (app_.get_subcommands().empty()) {
      return "orchestrate --help";
    }
    return fmt::format("orchestrate {} --help", app_.get_subcommands()[0]->get_name());
  }

  // The options that several commands share.

  void add_global_options(CLI::App& command) {
    command.add_option("-C", directory_, "Run as if started in this folder")->type_name("DIR");
    command.add_flag("-v,--verbose", verbose_, "Show each command that is run");
    command.add_flag("-q,--quiet", quiet_, "Show only warnings and errors");
  }

  void apply_global_options() const {
    if (quiet_) {
      log::set_verbosity(log::Verbosity::quiet);
    } else if (verbose_) {
      log::set_verbosity(log::Verbosity::verbose);
    }
    if (!directory_.empty()) {
      if (!fs::is_directory(directory_)) {
        throw UsageError("-C: there is no folder {}", directory_);
      }
      fs::current_path(directory_);
    }
  }

  void add_json_option(CLI::App& command) { command.add_flag("--json", common_.json, "Print the result as JSON"); }

  void add_python_option(CLI::App& command) {
    command
        .add_option("--python", common_.build.python,
                    "The interpreter; by default the active environment's, or python3")
        ->type_name("PATH");
  }

  static constexpr const char* current_line_by_default =
      "A CUDA major or 'all'; may be repeated. By default ORCHESTRATE_CUDA, that of torch, or the current line";
  static constexpr const char* every_line_by_default = "A CUDA major; may be repeated. By default every line";

  void add_cuda_option(CLI::App& command, const char* help) {
    add_list(command, "--cuda", common_.build.cuda, help)->type_name("MAJOR");
  }

  void add_platform_option(CLI::App& command) {
    add_list(command, "--platform", common_.platforms,
             "linux-x86_64, linux-aarch64, windows-x86_64, windows-arm64 or 'all'; may be repeated. By default this "
             "machine's")
        ->type_name("NAME");
  }

  /// For a command that reads headers.
  void add_scan_options(CLI::App& command, const char* cuda_help = current_line_by_default) {
    add_cuda_option(command, cuda_help);
    add_list(command, "--toolkit", common_.build.toolkits, "The toolkit to use; repeat it for several majors")
        ->type_name("DIR");
    command
        .add_option("-j,--jobs", common_.build.jobs,
                    "Commands to run at once; by default what the CPUs and memory allow")
        ->check(CLI::Range(1, 1024).description(""))
        ->type_name("N");
    add_python_option(command);
  }

  void add_feature_options(CLI::App& command) {
    FeatureChoice& features = common_.build.features;
    add_list(command, "--feature", features.on, "Switch a feature of the manifest on; may be repeated")
        ->type_name("NAME");
    add_list(command, "--no-feature", features.off, "Switch one off")->type_name("NAME");
  }

  /// For a command that compiles.
  void add_build_options(CLI::App& command, const char* cuda_help = current_line_by_default) {
    command.add_flag("--strict", common_.build.strict,
                     "Fail if a library to bundle is missing, or a symbol is undefined");
    add_scan_options(command, cuda_help);
    add_feature_options(command);
    command.add_option("--config", configuration_, "debug is unoptimised and keeps its symbols")
        ->check(CLI::IsMember({"release", "debug"}));
  }

  void add_new_library_options(CLI::App& command) {
    HeaderHints& hints = new_libraries_.hints;
    command.add_option("library", new_libraries_.names,
                       "Names from the catalogue, or with --header a name for your library");
    command.add_option("--header", hints.header, "A library's C header; its recipe is proposed from it")
        ->type_name("FILE");
    command.add_option("--soname", hints.soname, "The library's file name; by default it is looked for")
        ->type_name("NAME");
    command.add_option("--prefix", hints.prefix, "What its C names start with; by default guessed")->type_name("TEXT");
    add_list(command, "-I,--include-dir", hints.include_dirs, "Another folder that the header includes from")
        ->type_name("DIR");
    add_list(command, "--include-first", hints.include_first,
             "A header that it needs and does not include; by default these are looked for")
        ->type_name("NAME");
    add_scan_options(command);
  }

  void add_package_options(CLI::App& command) {
    command.add_option("-o,--output", package_.folder, "The folder to write to; by default dist")->type_name("DIR");
    add_json_option(command);
  }

  // The commands.

  void declare_build() {
    const CommandHelp help = {.name = "build",
                              .summary = "Build the project, and print the folder to import it from",
                              .example = "build --cuda 12 --cuda 13"};
    CLI::App& command = add_command(app_, help, [this] { return build(common_, build_); });
    add_json_option(command);
    add_build_options(command);
    command.add_option("--trace", build_.trace_file, "Write a timeline that Perfetto opens")->type_name("FILE");
    add_platform_option(command);
  }

  void declare_run() {
    const CommandHelp help = {.name = "run",
                              .summary = "Build, then run a command that can import the project",
                              .example = "run --cuda 12 -- python -m pytest"};
    CLI::App& command = add_command(app_, help, [this] { return cli::run(common_, run_); });
    add_build_options(command);
    command.add_option("command", run_.argv, "The command and its arguments, after --")->required();
    add_platform_option(command);
  }

  void declare_explain() {
    const CommandHelp help = {
        .name = "explain", .summary = "Say what a build would run, and why", .example = "explain --cuda 12"};
    CLI::App& command = add_command(app_, help, [this] { return explain(common_, explain_); });
    command.add_flag("--keys", explain_.keys, "Also list the files that each stored result rests on");
    add_json_option(command);
    add_build_options(command);
    add_platform_option(command);
  }

  void declare_clean() {
    const CommandHelp help = {
        .name = "clean", .summary = "Remove the project's builds; the store stays", .example = "clean --cuda 12"};
    CLI::App& command = add_command(app_, help, [this] { return clean(common_); });
    add_json_option(command);
    add_cuda_option(command, "Only this major");
  }

  void declare_gc() {
    const CommandHelp help = {.name = "gc",
                              .summary = "Remove all but the newest build of each major, and bound the store",
                              .example = "gc --max-size 500M"};
    CLI::App& command = add_command(app_, help, [this] { return gc(common_, gc_); });
    add_json_option(command);
    command
        .add_option("--max-size", gc_.max_size, "The store's size afterwards; by default ORCHESTRATE_CACHE_SIZE, or 2G")
        ->type_name("SIZE");
  }

  void declare_toolkit() {
    const CommandHelp help = {
        .name = "toolkit", .summary = "Find and fetch CUDA toolkits", .example = "toolkit install 12"};
    CLI::App& toolkit = add_command(app_, help, nullptr);
    toolkit.require_subcommand(1);
    declare_toolkit_list(toolkit);
    declare_toolkit_install(toolkit);
  }

  void declare_toolkit_list(CLI::App& toolkit) {
    const CommandHelp help = {
        .name = "list", .summary = "List the toolkits found, in order of preference", .example = "toolkit list"};
    CLI::App& command = add_command(toolkit, help, [this] { return toolkit_list(common_); });
    add_json_option(command);
    add_python_option(command);
    add_platform_option(command);
  }

  void declare_toolkit_install(CLI::App& toolkit) {
    const CommandHelp help = {.name = "install",
                              .summary = "Fetch what the project needs into a per-user folder",
                              .example = "toolkit install 12"};
    CLI::App& command = add_command(toolkit, help, [this] { return toolkit_install(common_, toolkit_order_); });
    add_json_option(command);
    add_python_option(command);
    require_one_word(
        command.add_option("version", toolkit_order_.version, "A major such as 12, or a release such as 12.4"));
    add_list(command, "--library", toolkit_order_.libraries,
             "A catalogue library to fetch besides the project's; may be repeated")
        ->type_name("NAME");
    command.add_flag("--nvcc", toolkit_order_.with_nvcc, "Fetch nvcc even if the project has no .cu source");
    command.add_flag("--headers-only", toolkit_order_.headers_only,
                     "Fetch what bindings need to build, without the libraries");
    command.add_flag("--cxx", toolkit_order_.with_cxx,
                     "Make the platform's C++ library even if the project has no C++");
    command.add_flag("--with-python", toolkit_order_.with_python,
                     "Fetch the platform's own Python, for `run` and `check`");
    add_list(command, "--package", toolkit_order_.packages,
             "A package for that Python, or to build against; may be repeated")
        ->type_name("REQUIREMENT");
    const auto choose_installer = [this](const std::string& name) {
      toolkit_order_.via = name == "pip" ? InstallRequest::Installer::pip : InstallRequest::Installer::conda;
    };
    command
        .add_option_function<std::string>("--via", choose_installer,
                                          "By default conda where micromamba, mamba or conda is found")
        ->check(CLI::IsMember({"conda", "pip"}));
    add_platform_option(command);
  }

  void declare_doctor() {
    const CommandHelp help = {
        .name = "doctor", .summary = "Check that this machine can build the project", .example = "doctor --cuda 12"};
    CLI::App& command = add_command(app_, help, [this] { return doctor(common_); });
    add_json_option(command);
    add_scan_options(command);
    add_platform_option(command);
  }

  void declare_init() {
    const CommandHelp help = {.name = "init",
                              .summary = "Start a project from catalogue names, from a header, or with a kernel",
                              .example = "init --header include/widget.h"};
    CLI::App& command = add_command(app_, help, [this] { return init(common_, new_project_, new_libraries_); });
    add_new_library_options(command);
    command.add_flag("--kernel", new_project_.has_kernel, "Write a CUDA kernel that is bound from its own header")
        ->excludes("--header");
    command.add_option("--name", new_project_.name, "The project's name; by default the folder's")->type_name("NAME");
    command.add_option("--package", new_project_.package, "Where generated modules go; by default <name>.bindings")
        ->type_name("NAME");
  }

  void declare_add() {
    const CommandHelp help = {.name = "add", .summary = "Add a library to the project", .example = "add cublas"};
    CLI::App& command = add_command(app_, help, [this] { return add(common_, new_libraries_); });
    add_new_library_options(command);
  }

  void declare_coverage() {
    const CommandHelp help = {
        .name = "coverage", .summary = "List what is Pythonic, raw or skipped", .example = "coverage cublas --all"};
    CLI::App& command = add_command(app_, help, [this] { return coverage(common_, coverage_); });
    add_json_option(command);
    add_scan_options(command);
    add_feature_options(command);
    command.add_option("library", coverage_.libraries, "Only these libraries");
    command.add_flag("--all", coverage_.list_all, "List Pythonic declarations and skipped macros too");
    add_platform_option(command);
  }

  void declare_docs() {
    const CommandHelp help = {
        .name = "docs", .summary = "Write an API reference to open in a browser", .example = "docs cublas -o site"};
    CLI::App& command = add_command(app_, help, [this] { return docs(common_, docs_); });
    add_json_option(command);
    add_scan_options(command);
    add_feature_options(command);
    command.add_option("library", docs_.libraries, "Only these libraries");
    command.add_option("-o,--output", docs_.folder, "The folder to write to; by default build/docs/cu<major>")
        ->type_name("DIR");
    add_platform_option(command);
  }

  void declare_stand_ins() {
    const CommandHelp help = {.name = "stub",
                              .summary = "Build stand-in libraries, for tests with no GPU",
                              .example = "stub cublas -o stand-ins"};
    CLI::App& command = add_command(app_, help, [this] { return stand_ins(common_, stand_ins_); });
    add_json_option(command);
    add_build_options(command);
    command.add_option("library", stand_ins_.libraries, "Only these libraries");
    command.add_option("-o,--output", stand_ins_.folder, "The folder to write to; by default stand-ins/cu<major>")
        ->type_name("DIR");
    add_platform_option(command);
  }

  void declare_develop() {
    const CommandHelp help = {.name = "develop",
                              .summary = "Install the project so that each import is up to date",
                              .example = "develop --cuda 12"};
    CLI::App& command = add_command(app_, help, [this] { return develop(common_); });
    add_build_options(command);
  }

  void declare_wheel() {
    const CommandHelp help = {.name = "wheel",
                              .summary = "Make a wheel for one major, or one for several",
                              .example = "wheel --cuda all -o dist"};
    CLI::App& command = add_command(app_, help, [this] { return wheel(common_, package_); });
    add_package_options(command);
    add_build_options(command);
    command.add_flag("--suffix", package_.suffix, "Name it <name>-cu<major>");
    command.add_option("--local-version", package_.local_version, "A label for after the version's +")
        ->type_name("LABEL");
    command.add_flag("--editable", package_.editable, "Make the wheel of an editable install");
    command.add_flag("--metadata", package_.metadata, "Write only the .dist-info folder; needs no toolkit");
    command.add_flag("--requirements", package_.requirements, "Print, as JSON, what an isolated build must install");
    add_platform_option(command);
  }

  void declare_sdist() {
    const CommandHelp help = {
        .name = "sdist", .summary = "Make a source distribution; needs no toolkit", .example = "sdist -o dist"};
    CLI::App& command = add_command(app_, help, [this] { return sdist(common_, package_); });
    add_package_options(command);
    add_python_option(command);
  }

  void declare_verify() {
    const CommandHelp help = {.name = "verify",
                              .summary = "Check a wheel's RECORD, tags, modules and linkage",
                              .example = "verify dist/*.whl"};
    CLI::App& command = add_command(app_, help, [this] { return verify(common_, verify_); });
    add_json_option(command);
    add_python_option(command);
    command.add_option("wheel", verify_.wheels, "The files to check")->required();
  }

  void declare_diff() {
    const CommandHelp help = {.name = "diff",
                              .summary = "Compare the API of two lines or toolkits, or with a saved one",
                              .example = "diff --cuda 12 --cuda 13"};
    CLI::App& command = add_command(app_, help, [this] { return diff(common_, diff_); });
    add_json_option(command);
    add_scan_options(command, every_line_by_default);
    add_feature_options(command);
    command.add_option("--save", diff_.save_to, "Write the API's description")->type_name("FILE");
    command.add_option("--against", diff_.against, "Compare with a saved description; fail if callers would break")
        ->type_name("FILE")
        ->excludes("--save");
    add_platform_option(command);
  }

  void declare_plan() {
    const CommandHelp help = {.name = "plan",
                              .summary = "Say what a change makes it necessary to build and test",
                              .example = "plan --since origin/main"};
    CLI::App& command = add_command(app_, help, [this] { return plan(common_, plan_); });
    add_json_option(command);
    command.add_option("--since", plan_.since, "The revision that the change started from")
        ->type_name("REV")
        ->required();
    command.add_flag("--github", plan_.for_github, "Print `matrix` and `any` for $GITHUB_OUTPUT")->excludes("--json");
    add_cuda_option(command, every_line_by_default);
  }

  void declare_check() {
    const CommandHelp help = {.name = "check",
                              .summary = "Build and import every line, and come back to the current one",
                              .example = "check"};
    CLI::App& command = add_command(app_, help, [this] { return check(common_); });
    add_json_option(command);
    add_build_options(command, every_line_by_default);
    add_platform_option(command);
  }

  void declare_ci() {
    const CommandHelp help = {.name = "ci", .summary = "Write a GitHub Actions workflow", .example = "ci --check"};
    CLI::App& command = add_command(app_, help, [this] { return ci(common_, ci_); });
    add_json_option(command);
    command.add_flag("--check", ci_.check_only, "Write nothing, and fail if the file has drifted");
    command.add_option("-o,--output", ci_.workflow_file, "By default .github/workflows/orchestrate.yml")
        ->type_name("FILE");
    declare_ci_run(command);
  }

  void declare_ci_run(CLI::App& parent) {
    const CommandHelp help = {
        .name = "run", .summary = "Run a step of the workflow", .example = "ci run test --cuda 12"};
    CLI::App& command = add_command(parent, help, [this] { return ci_run(common_, ci_run_); });
    add_build_options(command);
    const std::vector<std::pair<std::string, WorkflowStep>> steps = {{"setup", WorkflowStep::setup},
                                                                     {"test", WorkflowStep::test},
                                                                     {"gpu-test", WorkflowStep::gpu_test},
                                                                     {"wheel-test", WorkflowStep::wheel_test},
                                                                     {"export-test", WorkflowStep::export_test}};
    const auto set_step = [this, steps](const std::string& chosen) {
      for (const auto& [name, step] : steps) {
        if (name == chosen) {
          ci_run_.step = step;
        }
      }
    };
    require_one_word(
        command.add_option_function<std::string>("step", set_step, "setup, test, gpu-test, wheel-test or export-test"))
        ->check(CLI::IsMember(steps).description(""));
    command.add_option("--wheels", ci_run_.wheels_folder, "Where wheel-test finds the wheels; by default dist")
        ->type_name("DIR");
    command.add_option("-o,--output", ci_run_.output, "Where export-test writes")->type_name("DIR");
    add_platform_option(command);
  }

  void declare_completion() {
    const CommandHelp help = {.name = "completion",
                              .summary = "Print the script that makes a shell complete these commands",
                              .example = "completion bash >> ~/.bashrc"};
    CLI::App& command = add_command(app_, help, [this] { return print_completion_script(shell_); });
    require_one_word(command.add_option("shell", shell_, "bash, fish or zsh"));
  }

  /// First, since it must be made before any file is opened.
  os::Jobserver jobserver_;
  CLI::App app_{"Generates and builds Python bindings for CUDA libraries, with each CUDA major kept apart.",
                "orchestrate"};
  Handler chosen_;

  // What parsing fills in.
  std::string directory_;
  bool verbose_ = false;
  bool quiet_ = false;
  std::string configuration_;
  std::string shell_;
  CommonOptions common_;
  BuildCommandOptions build_;
  RunOptions run_;
  ExplainOptions explain_;
  GcOptions gc_;
  ToolkitOrder toolkit_order_;
  NewProject new_project_;
  NewLibraries new_libraries_;
  CoverageOptions coverage_;
  DocsOptions docs_;
  StandInOptions stand_ins_;
  PackageOptions package_;
  VerifyOptions verify_;
  DiffOptions diff_;
  PlanOptions plan_;
  CiOptions ci_;
  CiRunOptions ci_run_;
};

} // namespace

} // namespace orchestrate::cli

int main(int argc, char** argv) {
  using namespace orchestrate;
  os::handle_interrupts();
  try {
    if (argc > 1 && argv[1] == describe_binaries_option) {
      fmt::print("{}\n", describe_binaries({argv + 2, argv + argc}));
      return 0;
    }
    if (argc == 4 && argv[1] == list_inputs_option) {
      fmt::print("{}", list_inputs(argv[2], argv[3]));
      return 0;
    }
    return cli::CommandLine().run(argc, argv);
  } catch (const Interrupted&) {
    log::info("interrupted");
    os::exit_interrupted();
  } catch (const UsageError& error) {
    log::error(error.what());
    return cli::usage_status;
  } catch (const InputChanged& change) {
    log::error(change.path + " changed while it was being read; try again");
  } catch (const std::exception& error) {
    log::error(error.what());
  }
  return cli::failure_status;
}
