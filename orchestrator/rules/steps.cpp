// Turns a step into a confined command, and its result into files of the graph.

#include "rules/steps.hpp"

#include "engine/confinement.hpp"
#include "rules/source_tree.hpp"

namespace orchestrate::rules {
namespace {

std::string folder_of_step(const Step& step) { return "generated/steps/" + step.name; }

class StepRule {
public:
  StepRule(Context& context, const Step& step) : context_(context), toolchain_(context.toolchain), step_(step) {}

  OutputPath add() {
    OutputPath pack = {fmt::format("steps/{}.pack", step_.name)};
    action_ = {.label = "step " + step_.name, .product = step_.name, .outputs = {pack}, .demand = {.time = 10}};
    command_ = {.argv = step_.command,
                .advice_on_failure =
                    "\nA step sees only the files in its `inputs`, and the variables in its `variables`.",
                .is_confined = true};
    add_inputs();
    fill_in_folders();
    set_variables();
    choose_program();
    action_.work = std::move(command_);
    context_.graph().add(std::move(action_));
    return pack;
  }

private:
  void add_inputs() {
    const fs::path& root = context_.manifest.root;
    for (const auto& pattern : step_.inputs) {
      const std::vector<FileMatch> matched = match_files_or_folder(context_.observer, root, pattern);
      if (matched.empty()) {
        step_.location.fail(
            fmt::format("no file matches the input '{}'{}", pattern, nearest_file(context_.observer, root, pattern)));
      }
      for (const FileMatch& match : matched) {
        if (const SourcePath file = context_.in_project(match.file); !action_.find_input(file.text)) {
          action_.inputs.emplace_back(file);
          if (context_.observer.kind(file.real) == os::FileKind::executable) {
            action_.ingredients.push_back(Ingredient::setting("the mode of " + match.file, "executable"));
          }
        }
      }
    }
  }

  void replace_in_command(const std::string& word, const std::string& folder) {
    for (std::string& argument : command_.argv) {
      argument = replace_all(argument, word, fmt::format("{}/{}", confinement::scratch_word, folder));
    }
  }

  void fill_in_folders() {
    replace_in_command(Step::output_word, confinement::output_folder);
    for (const Node& use : step_.uses) {
      // A feature may have switched it off, and then its folder is not there.
      replace_in_command("{" + use.text + "}", folder_of_step({.name = use.text}));
      if (context_.steps.contains(use.text)) {
        std::map<std::string, Input> files;
        offer_step_files(context_, {use.text}, action_.inputs, files);
        for (const auto& [path, file] : files) {
          action_.inputs.push_back(file);
        }
      }
    }
    for (const Step& other : context_.manifest.written.at(context_.major()).steps) {
      if (join(command_.argv, " ").find(other.word()) != std::string::npos) {
        step_.location.fail(fmt::format("its command has {}, so add \"{}\" to its `uses`", other.word(), other.name));
      }
    }
  }

  void pass_on(const std::string& name, os::Variables& into) const {
    if (std::string value = toolchain_.variable(name); !value.empty()) {
      into[name] = std::move(value);
    }
  }

  void set_variables() {
    command_.environment = {
        {"ORCHESTRATE_CUDA_MAJOR", std::to_string(context_.major())},
        {"ORCHESTRATE_PLATFORM", context_.platform.name()},
        {"ORCHESTRATE_FEATURES", join(context_.manifest.enabled_features.at(context_.major()), ",")},
        // This makes an editable install of the project stand aside.
        {"ORCHESTRATE_IN_BUILD", "1"},
        {"LANG", "C.UTF-8"},
        {"PYTHONDONTWRITEBYTECODE", "1"},
        {"PYTHONHASHSEED", "0"}};
    // These only lead to files, and the key has the files.
    for (const char* name :
         {"PATH", "LD_LIBRARY_PATH", "HOME", "TMPDIR", "PYTHONHOME", "PYTHONPATH", "PYTHONNOUSERSITE"}) {
      pass_on(name, command_.folder_variables);
    }
    pass_on("SOURCE_DATE_EPOCH", command_.environment);
    for (const auto& name : step_.variables) {
      pass_on(name, command_.environment);
    }
    action_.ingredients.push_back(Ingredient::setting("variables", join(step_.variables, " ")));
    action_.ingredients.push_back(Ingredient::setting("patterns of the outputs", join(step_.outputs, " ")));
    command_.search_path = installed_packages();
    for (const auto& folder : split(toolchain_.variable("PATH"), ":")) {
      if (folder.starts_with('/')) {
        append_unique(command_.search_path, folder);
      }
    }
  }

  /// Python's path, without any way into the project's own sources.
  Strings installed_packages() const {
    const fs::path& root = context_.manifest.root;
    Strings own = {root};
    for (const auto& folder : source_folders(context_.observer, context_.manifest, context_.major())) {
      own.push_back(root / folder);
    }
    Strings folders = toolchain_.python().path;
    std::erase_if(folders, [&](const std::string& folder) { return contains(own, folder); });
    return folders;
  }

  void choose_program() {
    std::string& program = command_.argv.front();
    action_.ingredients.push_back(Ingredient::setting("program", program));
    if (program == "python" || program == "python3") {
      program = toolchain_.python().executable;
      action_.ingredients.push_back(Ingredient::setting("Python", toolchain_.python().abi_tag));
      command_.folder_variables["PYTHONPATH"] = join(installed_packages(), ":");
    } else if (program.starts_with('/') || program.find('/') == std::string::npos) {
      const std::string found = toolchain_.find_program(program);
      if (found.empty()) {
        throw Error(
            "{}",
            step_.location.describe(fmt::format(
                "there is no program '{0}' on PATH; install it, or for a script of the project write ./{0}", program)));
      }
      program = found;
      action_.ingredients.push_back(Ingredient::program(found, context_.observer.digest(found)));
    } else if (!action_.find_input(context_.in_project(program).text)) {
      step_.location.fail(fmt::format("the step cannot see its program {}; add that to `inputs`", program));
    }
  }

  Context& context_;
  Toolchain& toolchain_;
  const Step& step_;
  Action action_;
  Command command_;
};

/// Keeps the files that `outputs` names.
std::map<std::string, std::string> declared_outputs(Context& context, const Step& step, const std::string& pack) {
  std::map<std::string, std::string> files = confinement::unpack(pack);
  Strings written;
  for (const auto& [name, content] : files) {
    written.push_back(name);
  }
  const auto is_named_by = [](const std::string& pattern, const std::string& name) {
    return matches_path(fs::path(pattern).lexically_normal(), name);
  };
  Strings undeclared = written;
  Strings unmatched;
  for (const auto& pattern : step.outputs) {
    std::erase_if(undeclared, [&](const std::string& name) { return is_named_by(pattern, name); });
    if (std::ranges::none_of(written, [&](const std::string& name) { return is_named_by(pattern, name); })) {
      unmatched.push_back(pattern);
    }
  }
  // With other features, a pattern among others may well match.
  if (unmatched.size() == step.outputs.size() || !std::ranges::all_of(unmatched, has_wildcard)) {
    throw Error("{}", step.location.describe(fmt::format(
                          "the step wrote no {} below {{out}}; it wrote {}. Correct its command, or `outputs`.",
                          join(unmatched, " and no "), written.empty() ? "nothing there" : join(written, ", "))));
  }
  if (!undeclared.empty()) {
    context.result.warnings.push_back(step.location.describe(fmt::format(
        "the step also wrote {}, which nothing gets; to use a file, add it to `outputs`", join(undeclared, ", "))));
  }
  std::erase_if(files, [&](const auto& file) { return contains(undeclared, file.first); });
  return files;
}

void add_result(Context& context, const Step& step, const std::string& pack) {
  Context::StepFolder& made = context.steps[step.name];
  made.folder = folder_of_step(step);
  for (auto& [name, content] : declared_outputs(context, step, pack)) {
    const std::string path = made.folder + "/" + name;
    made.files.emplace(path, context.graph().add_literal(path, std::move(content)));
  }
}

} // namespace

void add_steps(Context& context, const StepResults& results) {
  for (const Step& step : context.manifest.steps.at(context.major())) {
    if (const auto result = results.find(step.name); result != results.end()) {
      add_result(context, step, result->second);
    } else {
      const OutputPath pack = StepRule(context, step).add();
      context.steps[step.name] = {.folder = folder_of_step(step), .pending_pack = pack};
      context.result.targets[step.name].emplace_back(pack);
    }
  }
}

void add_steps_that_can_run(Context& context, const StepResults& results) {
  const std::vector<Step>& steps = context.manifest.steps.at(context.major());
  const auto is_awaited = [&](const Node& use) {
    return !results.contains(use.text) && std::ranges::count(steps, use.text, &Step::name) > 0;
  };
  for (const Step& step : steps) {
    if (const auto result = results.find(step.name); result != results.end()) {
      add_result(context, step, result->second);
    } else if (std::ranges::none_of(step.uses, is_awaited)) {
      context.publish(step.name, StepRule(context, step).add());
    }
  }
}

void offer_step_files(const Context& context, const Strings& steps, std::vector<Input>& inputs,
                      std::map<std::string, Input>& offered) {
  for (const auto& name : steps) {
    const Context::StepFolder& step = context.steps.at(name);
    offered.insert(step.files.begin(), step.files.end());
    if (step.pending_pack && !contains(inputs, Input(*step.pending_pack))) {
      inputs.emplace_back(*step.pending_pack);
    }
  }
}

} // namespace orchestrate::rules
