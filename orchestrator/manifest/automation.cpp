// Reads the tables `plan`, `check` and `ci`.

#include "manifest/automation.hpp"

namespace orchestrate {
namespace {

const Strings documentation = {"**/*.md",     "**/*.rst",   "**/docs/**", "**/doc/**",
                               "**/LICENSE*", "**/NOTICE*", "**/AUTHORS*"};

/// A key whose value is written into the workflow.
struct WorkflowKey {
  const char* name;
  /// What each word of the value must match.
  const char* pattern;
  const char* example;
};

/// Leaves `into` as it is if the key is absent.
void read_words(TableReader& reader, const WorkflowKey& key, Strings& into) {
  const Node* value = reader.optional(key.name);
  if (!value) {
    return;
  }
  into = value->strings();
  // GitHub evaluates an expression wherever it stands.
  const auto is_usable = [&](const std::string& word) {
    return matches(key.pattern, word) && word.find("${{") == std::string::npos;
  };
  if (into.empty() || !std::ranges::all_of(into, is_usable)) {
    value->location.fail("expected a value such as " + std::string(key.example) + ", with no ${{ in it");
  }
}

void read_word(TableReader& reader, const WorkflowKey& key, std::string& into) {
  Strings words = {into};
  read_words(reader, key, words);
  if (words.size() > 1) {
    reader.optional(key.name)->string(); // Refuses the list, and says where it is.
  }
  into = words[0];
}

void read_workflow(TableReader& reader, WorkflowSettings& workflow) {
  read_word(reader,
            {.name = "tool",
             .pattern = "[!-]*",
             .example = R"("tools/cuda_orchestrate-1.0.0-py3-none-manylinux_2_28_x86_64.whl")"},
            workflow.tool);
  read_words(reader, {.name = "runner", .pattern = "?*", .example = R"("ubuntu-24.04")"}, workflow.runner);
  read_words(reader, {.name = "gpu-runner", .pattern = "?*", .example = R"(["self-hosted", "gpu"])"},
             workflow.gpu_runner);
  read_words(reader, {.name = "wheel-runner", .pattern = "?*", .example = R"({ windows = "windows-2025" })"},
             workflow.wheel_runner);
  read_words(reader,
             {.name = "pythons",
              .pattern = "3.1[1-9]|3.[2-9][0-9]|3.1[3-9]t|3.[2-9][0-9]t",
              .example = R"(["3.12", "3.13t"])"},
             workflow.pythons);
  read_words(reader, {.name = "configs", .pattern = "release|debug", .example = R"(["release", "debug"])"},
             workflow.configurations);
  read_word(reader, {.name = "nightly", .pattern = "?* ?* ?* ?* ?*", .example = R"("17 3 * * *")"}, workflow.nightly);
  read_words(reader, {.name = "tags", .pattern = "?*", .example = R"("v*")"}, workflow.tags);
  if (const Node* publish = reader.optional("publish")) {
    const Strings places = {"github", "pypi"};
    workflow.publishes_to_pypi = places[publish->choice(places)] == "pypi";
  }
}

Strings read_command(TableReader& reader, const std::string& key) {
  const Node* value = reader.optional(key);
  if (!value) {
    return {};
  }
  if (value->kind == Node::Kind::string && value->text.find(' ') != std::string::npos) {
    value->location.fail(R"(no shell runs this, so write it as a list of words, such as ["python", "-m", "pytest"])");
  }
  return value->strings();
}

} // namespace

Automation read_automation(const AutomationTables& tables, int major, WorkflowSettings& workflow) {
  Automation automation = {.ignored = documentation, .tests = {"tests/**", "test/**", "conftest.py"}};
  const auto read_table = [&](const Node* table, auto read) {
    const Node chosen = table ? table->for_major(major) : Node();
    TableReader reader(chosen);
    read(reader);
    reader.finish();
    automation.fingerprint += chosen.canonical();
  };
  read_table(tables.plan, [&](TableReader& reader) {
    append(automation.ignored, reader.strings("ignore"));
    if (const Node* tests = reader.optional("tests")) {
      automation.tests = tests->strings();
    }
  });
  read_table(tables.check, [&](TableReader& reader) { automation.unchecked_modules = reader.strings("skip"); });
  read_table(tables.ci, [&](TableReader& reader) {
    automation.requirements = reader.strings("requires");
    automation.prepare_command = read_command(reader, "prepare");
    automation.test_command = read_command(reader, "test");
    automation.gpu_test_command = read_command(reader, "gpu-test");
    read_workflow(reader, workflow);
  });
  return automation;
}

} // namespace orchestrate
