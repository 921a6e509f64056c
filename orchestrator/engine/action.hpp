#pragma once

#include "engine/ingredient.hpp"
#include "engine/paths.hpp"
#include "support/os/process.hpp"

#include <functional>
#include <map>
#include <optional>
#include <variant>

/// The steps that a graph consists of.
namespace orchestrate {

/// A program to run in a scratch folder that holds the action's inputs and a link for each mount.
struct Command {
  /// How the program tells which files it turned out to read. It is watched besides; see `sort_accesses`.
  enum class Reports { nothing, depfile, linker_trace };
  /// Where it must write a depfile.
  static constexpr const char* depfile = "reads.d";
  /// A name for its scratch folder that is the same in every run.
  static constexpr const char* working_folder = "/proc/self/cwd";
  /// An interpreter may look for this file, to say that all that it touched until then was only its own start-up.
  static constexpr const char* start_mark = "start-of-work";

  /// The program's own path is left out of the key, so the action's ingredients must identify it.
  Strings argv;
  /// More arguments, which follow from what the key has already, and so would only clutter `explain`.
  Strings derived_arguments;
  /// Added to the tool's own environment, and keyed.
  os::Variables environment;
  /// Variables that list this machine's folders for the program to look in. As for a mount, the key has what is
  /// read from those folders, and not where they are.
  os::Variables folder_variables;

  Reports reports = Reports::nothing;
  /// Where the program looks for files by name, so that a new file that shadows another is noticed.
  Strings search_dirs;
  /// Real folders that stand for each other, as those of Python's path do. What the command finds in them is keyed by
  /// its path below them, so a result serves wherever they lie, and however many there are.
  Strings search_path;
  /// A pattern for the names that it looks for when it lists a folder. Others may come and go.
  std::string sought_names = "*";

  /// Whether its inputs and its report name all that it reads, so that it does not matter if it cannot be watched.
  bool reports_all_reads = false;

  /// A quick command that reads all that this one would, and writes the depfile. Only with one may the graph's launcher
  /// run this, since what happens inside a launcher cannot be watched.
  Strings survey;
  /// What goes before a word that a launcher should take into its key, and that does not change what the result does.
  std::string key_option;

  /// The exit status by which it says that its outputs are there, but are a stopgap for a failure. They are used, and
  /// never kept.
  std::optional<int> stopgap_status;
  /// Whether a failure shows the command. It is noise where the user could not run it.
  bool is_shown_on_failure = true;
  /// What the report of a failure ends with.
  std::string advice_on_failure;
  /// What goes before the number of threads that it may use. The result must not depend on that number.
  std::string threads_option;

  /// For a program that is not known, and so is shown as little as can be; see confinement.hpp.
  bool is_confined = false;
};

/// Work inside the tool. Given the content of each input, it returns that of each output, in the action's order.
using Function = std::function<Strings(const Strings& inputs, unsigned threads)>;

/// What an action takes to run. None of it is in the key. A rule states a guess, and `Costs` corrects it.
struct Demand {
  /// The running time, in tenths of a second. The longest chains of actions start first.
  int time = 1;
  unsigned most_threads = 1;
  /// Stated only where it is more than a host compiler needs.
  unsigned memory_per_thread_mib = 0;
};

struct Action {
  /// Names the action to people, and finds it again in the last build's reports. Unique within a graph.
  std::string label;
  /// What it helps to make, such as a module's name, or "". The engine only passes this on.
  std::string product;
  /// What decides the outputs, besides the inputs and the command.
  Ingredients ingredients;
  std::vector<Input> inputs;
  /// More files for a command, by the path at which it finds them. Unlike an input, one counts only if it is read.
  std::map<std::string, Input> offered;
  std::vector<OutputPath> outputs;
  std::variant<Command, Function> work;
  Demand demand;

  /// Null for a function.
  const Command* command() const { return std::get_if<Command>(&work); }
  /// The input that commands spell so, or null.
  const Input* find_input(const std::string& text) const;
  /// The inputs, and all that is offered.
  std::vector<const Input*> prerequisites() const;
};

} // namespace orchestrate
