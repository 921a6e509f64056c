// Reads a [tool.orchestrate.step] table.

#include "manifest/step.hpp"

#include <fmt/core.h>

namespace orchestrate {
namespace {

Strings read_step_command(const Node& value) {
  if (value.kind != Node::Kind::array || value.children.empty()) {
    value.location.fail(R"(expected a list of words, such as ["python", "tools/make.py", "{out}"]; no shell is run)");
  }
  Strings words = value.strings();
  if (join(words, " ").find(Step::output_word) == std::string::npos) {
    value.location.fail("the command is not told where to write; pass it {out}, the folder for its outputs");
  }
  return words;
}

/// `what` names the folder that the paths must stay in.
Strings read_inner_paths(const Node* value, const char* what) {
  Strings paths = value ? value->strings() : Strings();
  for (const auto& path : paths) {
    if (path.empty() || path.starts_with('/') || contains(split(path, "/"), "..") ||
        path.starts_with(Step::output_word)) {
      value->location.fail(fmt::format("'{}' is no path within {}; write it from there, with no '..'", path, what));
    }
  }
  return paths;
}

} // namespace

Step read_step(const Node& table) {
  if (!is_identifier(replace_all(table.name, "-", "_")) || table.name == "out" || table.name == "cuda") {
    table.location.fail("a step's name has letters, digits, dashes and underscores, and is neither 'out' nor 'cuda'");
  }
  TableReader reader(table);
  const Node* command = reader.required("command", R"(["python", "tools/make.py", "{out}"])");
  const Node* outputs = reader.required("outputs", R"(["*.h", "*.cu"])");
  // The caller has read these two.
  reader.optional("cuda");
  reader.optional("platforms");
  Step step = {.name = table.name,
               .location = table.location,
               .when = read_condition(reader),
               .inputs = read_inner_paths(reader.optional("inputs"), "the project"),
               .outputs = read_inner_paths(outputs, "the step's folder"),
               .variables = reader.strings("variables"),
               .uses = items_of(reader.optional("uses"))};
  reader.finish();
  step.command = read_step_command(*command);
  if (step.outputs.empty()) {
    outputs->location.fail(R"(list at least one file or pattern, such as "*.cu")");
  }
  for (const auto& variable : step.variables) {
    if (!is_identifier(variable)) {
      table.find("variables")->location.fail(fmt::format("'{}' is no variable's name; list names alone", variable));
    }
  }
  return step;
}

} // namespace orchestrate
