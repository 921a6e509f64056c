#include "manifest/automation.hpp"

namespace orchestrate {
namespace {

const Strings documentation = {"**/*.md",     "**/*.rst",   "**/docs/**", "**/doc/**",
                               "**/LICENSE*", "**/NOTICE*", "**/AUTHORS*"};

/// A workflow holds these values, and GitHub evaluates an expression wherever it stands.
void read_words(TableReader& reader, const std::string& key, const std::string& pattern, std::string_view example,
                Strings& into) {
  const Node* value = reader.optional(key);
  if (!value) {
    return;
  }
  into = value->strings();
  const auto unusable = [&](const std::string& word) {
    return !matches(pattern, word) || word.find("${{") != std::string::npos;
  };
  if (into.empty() || std::ranges::any_of(into, unusable)) {
    value->location.fail("expected a value such as " + std::string(example) + ", with no ${{ in it");
  }
}

void read_word(TableReader& reader, const std::string& key, const std::string& pattern, std::string_view example,
               std::string& into) {
  Strings words = {into};
  read_words(reader, key, pattern, example, words);
  if (words.size() > 1) {
    reader.optional(key)->string(); // Refuses the list, and says where it is.
  }
  into = words[0];
}

void read_workflow(TableReader& reader, WorkflowSettings& workflow) {
  read_word(reader, "tool", "[!-]*", R"("tools/cuda_orchestrate-0.1.0-py3-none-linux_x86_64.whl")", workflow.tool);
  read_words(reader, "runner", "?*", R"("ubuntu-24.04")", workflow.runner);
  read_words(reader, "gpu-runner", "?*", R"(["self-hosted", "gpu"])", workflow.gpu_runner);
  read_words(reader, "pythons", "3.1[1-9]|3.[2-9][0-9]|3.1[3-9]t|3.[2-9][0-9]t", R"(["3.12", "3.13t"])",
             workflow.pythons);
  read_words(reader, "configs", "release|debug", R"(["release", "debug"])", workflow.configurations);
  read_word(reader, "nightly", "?* ?* ?* ?* ?*", R"("17 3 * * *")", workflow.nightly);
  read_words(reader, "tags", "?*", R"("v*")", workflow.tags);
  if (const Node* publish = reader.optional("publish")) {
    workflow.publishes_to_pypi = publish->choice({"github", "pypi"}) == 1;
  }
}

Strings read_command(TableReader& reader, const std::string& key) {
  const Node* value = reader.optional(key);
  if (value && value->kind == Node::Kind::string && value->text.find(' ') != std::string::npos) {
    value->location.fail(R"(no shell runs this, so write it as a list of words, such as ["python", "-m", "pytest"])");
  }
  return value ? value->strings() : Strings();
}

} // namespace

Automation read_automation(const Node* plan, const Node* check, const Node* ci, int major, WorkflowSettings& workflow) {
  Automation automation = {documentation, {"tests/**", "test/**", "conftest.py"}};
  const auto read_table = [&](const Node* table, auto read) {
    const Node chosen = table ? table->for_major(major) : Node();
    TableReader reader(chosen);
    read(reader);
    reader.finish();
    automation.fingerprint += chosen.canonical();
  };
  read_table(plan, [&](TableReader& reader) {
    append(automation.ignored, reader.strings("ignore"));
    if (const Node* tests = reader.optional("tests")) {
      automation.tests = tests->strings();
    }
  });
  read_table(check, [&](TableReader& reader) { automation.unchecked_modules = reader.strings("skip"); });
  read_table(ci, [&](TableReader& reader) {
    automation.requirements = reader.strings("requires");
    automation.prepare_command = read_command(reader, "prepare");
    automation.test_command = read_command(reader, "test");
    automation.gpu_test_command = read_command(reader, "gpu-test");
    read_workflow(reader, workflow);
  });
  return automation;
}

} // namespace orchestrate
