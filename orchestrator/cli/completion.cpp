// Follows the words of an unfinished command line, and says what may come next.

#include "cli/completion.hpp"

#include "engine/observer.hpp"
#include "manifest/manifest.hpp"
#include "support/error.hpp"

namespace orchestrate::cli {
namespace {

constexpr std::string_view bash_script = R"(_orchestrate() {
  mapfile -t COMPREPLY < <("${1/#\~/$HOME}" --complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o bashdefault -o default -F _orchestrate orchestrate
)";

constexpr std::string_view zsh_script = R"zsh(#compdef orchestrate
_orchestrate() {
  local -a found
  found=(${(f)"$(${~words[1]} --complete "${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#found )); then compadd -a found; else _files; fi
}
if [[ $funcstack[1] == _orchestrate ]]; then _orchestrate "$@"; else compdef _orchestrate orchestrate; fi
)zsh";

constexpr std::string_view fish_script = R"(function __orchestrate_complete
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    set -l found (orchestrate --complete $words[2..] "$current" 2>/dev/null)
    if set -q found[1]
        printf '%s\n' $found
    else
        __fish_complete_path "$current"
    end
end
complete -c orchestrate -f -a '(__orchestrate_complete)'
)";

/// Where the finished words have led.
struct Position {
  const CommandShape* command = nullptr;
  /// The option whose value comes next, or "".
  std::string option;
  fs::path folder = ".";
  bool is_past_options = false;

  void advance(const std::string& word) {
    if (!option.empty()) {
      // bash makes three words of `--cuda=12`.
      if (word != "=" && std::exchange(option, "") == "-C") {
        folder = word;
      }
      return;
    }
    const auto inner = std::ranges::find(command->commands, word, &CommandShape::name);
    if (inner != command->commands.end()) {
      command = &*inner;
    }
    is_past_options = is_past_options || word == "--";
    for (const CommandShape::Option& each : command->options) {
      if (each.takes_value && contains(each.names, word)) {
        option = each.names.back();
      }
    }
  }
};

/// One that is absent or has a mistake offers the defaults.
Manifest manifest_or_defaults(const fs::path& folder) {
  try {
    Observer observer;
    return load_nearest_manifest(observer, fs::absolute(folder), Platform::native()).value_or(Manifest());
  } catch (const Error&) {
    return {};
  }
}

Strings majors_of(const Manifest& manifest) {
  Strings majors;
  for (const int major : manifest.majors) {
    majors.push_back(std::to_string(major));
  }
  return majors;
}

Strings libraries_of(const Manifest& manifest) {
  Strings names;
  for (const int major : manifest.majors) {
    if (manifest.written.contains(major)) {
      for (const Recipe& recipe : manifest.written.at(major).libraries) {
        append_unique(names, recipe.name);
      }
    }
  }
  return names;
}

Strings features_of(const Manifest& manifest) {
  Strings names;
  for (const int major : manifest.majors) {
    if (manifest.features.contains(major)) {
      for (const Feature& feature : manifest.features.at(major)) {
        append_unique(names, feature.name);
      }
    }
  }
  return names;
}

/// `name` is that of an option or of a positional.
Strings values_for(const std::string& name, const Position& position) {
  const std::map<std::string, Strings> fixed = {{"--config", {"release", "debug"}},
                                                {"--via", {"conda", "pip"}},
                                                {"shell", {"bash", "fish", "zsh"}},
                                                {"step", {"setup", "test", "gpu-test", "wheel-test", "export-test"}}};
  if (fixed.contains(name)) {
    return fixed.at(name);
  }
  if (name == "--library" || (name == "library" && matches("init|add", position.command->name))) {
    return catalogue_names();
  }
  if (name == "--platform") {
    Strings names = {"all"};
    for (const Platform& platform : Platform::all()) {
      names.push_back(platform.name());
    }
    return names;
  }
  if (name == "--cuda") {
    Strings majors = majors_of(manifest_or_defaults(position.folder));
    majors.emplace_back("all");
    return majors;
  }
  if (name == "version") {
    return majors_of(manifest_or_defaults(position.folder));
  }
  if (name == "library") {
    return libraries_of(manifest_or_defaults(position.folder));
  }
  if (matches("--feature|--no-feature", name)) {
    return features_of(manifest_or_defaults(position.folder));
  }
  return {};
}

Strings candidates_at(const Position& position, const std::string& typed) {
  if (!position.option.empty()) {
    return values_for(position.option, position);
  }
  Strings candidates;
  if (typed.starts_with('-')) {
    for (const CommandShape::Option& option : position.command->options) {
      append(candidates, option.names);
    }
    return candidates;
  }
  for (const CommandShape& inner : position.command->commands) {
    candidates.push_back(inner.name);
  }
  append(candidates, values_for(position.command->positional, position));
  return candidates;
}

} // namespace

Strings completions(const CommandShape& program, const Strings& words) {
  Position position = {.command = &program};
  for (size_t i = 0; i + 1 < words.size(); ++i) {
    position.advance(words[i]);
  }
  std::string typed = words.empty() || words.back() == "=" ? "" : words.back();
  // Other shells keep `--cuda=1` in one word, and want it back whole.
  std::string start;
  if (const size_t equals = typed.find('='); typed.starts_with("--") && equals != std::string::npos) {
    position.advance(typed.substr(0, equals));
    start = typed.substr(0, equals + 1);
    typed.erase(0, equals + 1);
  }
  Strings found;
  for (const auto& candidate : position.is_past_options ? Strings() : candidates_at(position, typed)) {
    if (candidate.starts_with(typed)) {
      found.push_back(start + candidate);
    }
  }
  return found;
}

int print_completion_script(const std::string& shell) {
  const std::map<std::string, std::string_view> scripts = {
      {"bash", bash_script}, {"fish", fish_script}, {"zsh", zsh_script}};
  if (!scripts.contains(shell)) {
    throw UsageError("there is no completion for '{}'; the shells are bash, fish and zsh", shell);
  }
  fmt::print("{}", scripts.at(shell));
  return 0;
}

} // namespace orchestrate::cli
