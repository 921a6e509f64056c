#include "cli/commands.hpp"
#include "dist/scripts.hpp"
#include "support/error.hpp"
#include "support/log.hpp"

#include <CLI/CLI.hpp>

namespace orchestrate::cli {
namespace {

using Handler = int (*)(const Arguments&);

class CommandLine {
public:
  CommandLine() {
    app_.set_version_flag("--version", "orchestrate " ORCHESTRATE_VERSION);
    app_.footer("Example:\n  orchestrate init nvrtc && orchestrate build --cuda 12\n\n`orchestrate COMMAND --help` "
                "describes a command.");
    add_common(app_);
  }

  int run(int argc, char** argv) {
    // Declaring every command takes longer than a build with nothing to do.
    add_build_commands();
    if (argc < 2 || app_.get_subcommands([&](CLI::App* known) { return known->get_name() == argv[1]; }).empty()) {
      add_toolchain_commands();
      add_project_commands();
      add_package_commands();
      add_line_commands();
    }
    try {
      app_.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      if (error.get_exit_code() == 0) {
        return app_.exit(error);
      }
      throw UsageError("{}{}\nSee `orchestrate {}--help`.", error.what(), suggestion(),
                       app_.get_subcommands().empty() ? "" : app_.get_subcommands()[0]->get_name() + " ");
    }
    if (!handler_) {
      fmt::print(stderr, "{}", app_.help());
      return 2;
    }
    log::set_verbosity(quiet_ ? log::Verbosity::quiet : verbose_ ? log::Verbosity::verbose : log::Verbosity::normal);
    if (!directory_.empty()) {
      if (!fs::is_directory(directory_)) {
        throw UsageError("-C: there is no folder {}", directory_);
      }
      fs::current_path(directory_);
    }
    arguments_.build.debug = configuration_ == "debug";
    arguments_.build.jobserver = &jobserver_;
    return handler_(arguments_);
  }

private:
  std::string suggestion() {
    CLI::App* level = &app_;
    while (!level->get_subcommands().empty()) {
      level = level->get_subcommands()[0];
    }
    Strings known;
    for (const auto* command : level->get_subcommands([](CLI::App*) { return true; })) {
      known.push_back(command->get_name());
    }
    for (const auto* option : level->get_options()) {
      known.push_back(option->get_name());
    }
    const Strings unknown = level->remaining();
    return unknown.empty() ? "" : did_you_mean(unknown[0], known);
  }

  void add_common(CLI::App& command) {
    command.add_option("-C", directory_, "Run as if started in this folder")->type_name("DIR");
    command.add_flag("-v,--verbose", verbose_, "Show each command that is run");
    command.add_flag("-q,--quiet", quiet_, "Show only warnings and errors");
  }

  CLI::App& command(CLI::App& parent, const std::string& name, Handler handler, const std::string& summary,
                    const std::string& example) {
    CLI::App& added = *parent.add_subcommand(name, summary);
    added.footer("Example:\n  orchestrate " + example);
    // The innermost command's callback comes first.
    added.callback([this, handler] { handler_ = handler_ ? handler_ : handler; });
    add_common(added);
    return added;
  }

  static CLI::Option* add_list(CLI::App& command, const std::string& name, Strings& values, const std::string& type,
                               const std::string& help) {
    return command.add_option(name, values, help)->type_name(type)->allow_extra_args(false);
  }

  CLI::App& reporting(CLI::App& command) {
    command.add_flag("--json", arguments_.json, "Print the result as JSON");
    return command;
  }

  CLI::App& with_python(CLI::App& command) {
    command
        .add_option("--python", arguments_.build.python,
                    "The interpreter; by default the active environment's, or python3")
        ->type_name("PATH");
    return command;
  }

  CLI::App& scanning(CLI::App& command) {
    add_list(command, "--cuda", arguments_.build.cuda, "MAJOR",
             "A CUDA major or 'all'; may be repeated. By default ORCHESTRATE_CUDA, or the current line");
    add_list(command, "--toolkit", arguments_.build.toolkits, "DIR",
             "The toolkit to use; repeat it for several majors");
    command
        .add_option("-j,--jobs", arguments_.build.jobs,
                    "Commands to run at once; by default what the CPUs and memory allow")
        ->check(CLI::Range(1, 1024).description(""))
        ->type_name("N");
    return with_python(command);
  }

  CLI::App& building(CLI::App& command) {
    command.add_flag("--strict", arguments_.build.strict, "Fail if a library to bundle is missing");
    scanning(command)
        .add_option("--config", configuration_, "debug is unoptimised and keeps its symbols")
        ->check(CLI::IsMember({"release", "debug"}));
    return command;
  }

  void add_build_commands() {
    building(reporting(command(app_, "build", build, "Build the project, and print the folder to import it from",
                               "build --cuda 12 --cuda 13")))
        .add_option("--trace", arguments_.trace, "Write a timeline that Perfetto opens")
        ->type_name("FILE");
    building(command(app_, "run", cli::run, "Build, then run a command that can import the project",
                     "run --cuda 12 -- python -m pytest"))
        .add_option("command", arguments_.words, "The command and its arguments, after --")
        ->required();
  }

  void add_toolchain_commands() {
    building(reporting(command(app_, "explain", explain, "Say what a build would run, and why", "explain --cuda 12")));
    add_list(
        reporting(command(app_, "clean", clean, "Remove the project's builds; the store stays", "clean --cuda 12")),
        "--cuda", arguments_.build.cuda, "MAJOR", "Only this major");
    reporting(command(app_, "gc", gc, "Remove all but the newest build of each major, and bound the store",
                      "gc --max-size 500M"))
        .add_option("--max-size", arguments_.max_size,
                    "The store's size afterwards; by default ORCHESTRATE_CACHE_SIZE, or 2G")
        ->type_name("SIZE");

    CLI::App& toolkit = *app_.add_subcommand("toolkit", "Find and fetch CUDA toolkits")->require_subcommand(1);
    toolkit.footer("Example:\n  orchestrate toolkit install 12");
    add_common(toolkit);
    with_python(reporting(
        command(toolkit, "list", toolkit_list, "List the toolkits found, in order of preference", "toolkit list")));
    CLI::App& install =
        with_python(reporting(command(toolkit, "install", toolkit_install,
                                      "Fetch what the project needs into a per-user folder", "toolkit install 12")));
    install.add_option("version", arguments_.words, "A major such as 12, or a release such as 12.4")
        ->required()
        ->expected(1);
    add_list(install, "--library", arguments_.libraries, "NAME",
             "A catalogue library to fetch besides the project's; may be repeated");
    install.add_flag("--nvcc", arguments_.with_nvcc, "Fetch nvcc even if the project has no .cu source");
    install.add_option("--via", arguments_.via, "By default conda where micromamba, mamba or conda is found")
        ->check(CLI::IsMember({"conda", "pip"}));
    scanning(reporting(
        command(app_, "doctor", doctor, "Check that this machine can build the project", "doctor --cuda 12")));
  }

  CLI::App& describing_library(CLI::App& command) {
    command.add_option("library", arguments_.words,
                       "Names from the catalogue, or with --header a name for your library");
    command.add_option("--header", arguments_.header, "A library's C header; its recipe is proposed from it")
        ->type_name("FILE");
    command.add_option("--soname", arguments_.soname, "The library's file name; by default it is looked for")
        ->type_name("NAME");
    command.add_option("--prefix", arguments_.prefix, "What its C names start with; by default guessed")
        ->type_name("TEXT");
    add_list(command, "-I,--include-dir", arguments_.include_dirs, "DIR",
             "Another folder that the header includes from");
    return scanning(command);
  }

  void add_project_commands() {
    CLI::App& start = describing_library(command(
        app_, "init", init, "Start a project from catalogue names or from a header", "init --header include/widget.h"));
    start.add_option("--name", arguments_.name, "The project's name; by default the folder's")->type_name("NAME");
    start.add_option("--package", arguments_.package, "Where generated modules go; by default <name>.bindings")
        ->type_name("NAME");
    describing_library(command(app_, "add", add, "Add a library to the project", "add cublas"));

    CLI::App& cover = scanning(reporting(
        command(app_, "coverage", coverage, "List what is Pythonic, raw or skipped", "coverage cublas --all")));
    cover.add_option("library", arguments_.words, "Only these libraries");
    cover.add_flag("--all", arguments_.all, "List Pythonic declarations and skipped macros too");
    CLI::App& stand_in = building(reporting(
        command(app_, "stub", stub, "Build stand-in libraries, for tests with no GPU", "stub cublas -o stand-ins")));
    stand_in.add_option("library", arguments_.words, "Only these libraries");
    stand_in.add_option("-o,--output", arguments_.output, "The folder to write to; by default stand-ins/cu<major>")
        ->type_name("DIR");
  }

  CLI::App& packaging(CLI::App& command) {
    command.add_option("-o,--output", arguments_.output, "The folder to write to; by default dist")->type_name("DIR");
    return reporting(command);
  }

  void add_package_commands() {
    building(command(app_, "develop", develop, "Install the project so that each import is up to date",
                     "develop --cuda 12"));
    CLI::App& made = building(packaging(
        command(app_, "wheel", wheel, "Make a wheel for one major, or one for several", "wheel --cuda all -o dist")));
    made.add_flag("--suffix", arguments_.suffix, "Name it <name>-cu<major>");
    made.add_flag("--editable", arguments_.editable, "Make the wheel of an editable install");
    made.add_flag("--metadata", arguments_.metadata, "Write only the .dist-info folder; needs no toolkit");
    made.add_flag("--requirements", arguments_.requirements, "Print, as JSON, what an isolated build must install");
    with_python(
        packaging(command(app_, "sdist", sdist, "Make a source distribution; needs no toolkit", "sdist -o dist")));
    with_python(reporting(command(app_, "verify", verify, "Check a wheel's RECORD, tags, modules and linkage",
                                  "verify dist/*.whl")))
        .add_option("wheel", arguments_.words, "The files to check")
        ->required();
  }

  static CLI::App& on_every_line(CLI::App& command) {
    command.get_option("--cuda")->description("A CUDA major; may be repeated. By default every line");
    return command;
  }

  void add_line_commands() {
    CLI::App& compare = on_every_line(
        scanning(reporting(command(app_, "diff", diff, "Compare the API of two lines or toolkits, or with a saved one",
                                   "diff --cuda 12 --cuda 13"))));
    auto* const save = compare.add_option("--save", arguments_.save, "Write the API's description")->type_name("FILE");
    compare
        .add_option("--against", arguments_.against, "Compare with a saved description; fail if callers would break")
        ->type_name("FILE")
        ->excludes(save);

    CLI::App& planned = reporting(command(app_, "plan", plan, "Say what a change makes it necessary to build and test",
                                          "plan --since origin/main"));
    planned.add_option("--since", arguments_.since, "The revision that the change started from")
        ->type_name("REV")
        ->required();
    planned.add_flag("--github", arguments_.github, "Print `matrix` and `any` for $GITHUB_OUTPUT")->excludes("--json");
    add_list(planned, "--cuda", arguments_.build.cuda, "MAJOR", "");
    on_every_line(planned);

    on_every_line(building(reporting(
        command(app_, "check", check, "Build and import every line, and come back to the current one", "check"))));

    CLI::App& workflow = reporting(command(app_, "ci", ci, "Write a GitHub Actions workflow", "ci --check"));
    workflow.add_flag("--check", arguments_.check, "Write nothing, and fail if the file has drifted");
    workflow.add_option("-o,--output", arguments_.output, "By default .github/workflows/orchestrate.yml")
        ->type_name("FILE");
    CLI::App& step = building(command(workflow, "run", ci_run, "Run a step of the workflow", "ci run test --cuda 12"));
    step.add_option("step", arguments_.words, "setup, test, gpu-test or wheel-test")
        ->check(CLI::IsMember({"setup", "test", "gpu-test", "wheel-test"}).description(""))
        ->required()
        ->expected(1);
    step.add_option("--wheels", arguments_.output, "Where wheel-test finds the wheels; by default dist")
        ->type_name("DIR");
  }

  os::Jobserver jobserver_;
  CLI::App app_{"Generates and builds Python bindings for CUDA libraries, with each CUDA major kept apart.",
                "orchestrate"};
  Arguments arguments_;
  Handler handler_ = nullptr;
  std::string directory_;
  std::string configuration_;
  bool verbose_ = false;
  bool quiet_ = false;
};

} // namespace

BuildOptions Arguments::project() const {
  const auto root = find_project(fs::current_path());
  if (!root) {
    throw UsageError("there is no {} in {} or above it; `orchestrate init` starts a project", manifest_file_name,
                     fs::current_path().string());
  }
  BuildOptions options = build;
  options.root = *root;
  return options;
}

std::vector<int> Arguments::all_or_chosen(const std::vector<int>& registered) const {
  Observer observer;
  return build.cuda.empty() ? registered : chosen_majors(build.cuda, registered, observer);
}

} // namespace orchestrate::cli

int main(int argc, char** argv) {
  using namespace orchestrate;
  os::handle_interrupts();
  try {
    if (argc > 1 && argv[1] == describe_binaries_option) {
      fmt::print("{}\n", describe_binaries({argv + 2, argv + argc}));
      return 0;
    }
    return cli::CommandLine().run(argc, argv);
  } catch (const Interrupted&) {
    log::info("interrupted");
    os::exit_interrupted();
  } catch (const UsageError& error) {
    log::error(error.what());
    return 2;
  } catch (const InputChanged& change) {
    log::error(change.path + " changed while it was being read; try again");
  } catch (const std::exception& error) {
    log::error(error.what());
  }
  return 1;
}
