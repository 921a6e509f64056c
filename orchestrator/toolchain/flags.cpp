// The one list of the compiler options that take a value.

#include "toolchain/flags.hpp"

#include <array>

namespace orchestrate {
namespace {

/// The value is either joined to these or the next word. No name comes after one that it starts with.
constexpr std::array<std::string_view, 12> options_with_value = {
    "-isystem", "-iquote", "-idirafter", "-include", "-imacros", "--sysroot=", "-I", "-L", "-B", "-D", "-U", "-l"};

/// The next word is for another program, and is no flag of the compiler's even if it looks like one.
constexpr std::array<std::string_view, 5> passing_options = {"-Xlinker", "-Xassembler", "-Xpreprocessor", "-Xclang",
                                                             "-mllvm"};

bool takes_path(const Flag& flag) {
  return flag.is_include_folder() || flag.is_forced_include() || matches("-L|-B|--sysroot=", flag.option);
}

} // namespace

bool Flag::is_include_folder() const { return matches("-I|-isystem|-iquote|-idirafter", option); }
bool Flag::is_forced_include() const { return option == "-include" || option == "-imacros"; }

std::vector<Flag> parse_flags(const Strings& words) {
  std::vector<Flag> flags;
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    Flag flag = {.option = word, .words = {word}};
    const bool takes_next = contains(options_with_value, word) || contains(passing_options, word);
    if (takes_next && i + 1 < words.size()) {
      flag.value = words[++i];
      flag.words.push_back(flag.value);
    } else if (!takes_next) {
      const auto* const joined = std::find_if(options_with_value.begin(), options_with_value.end(),
                                              [&](std::string_view option) { return word.starts_with(option); });
      if (joined != options_with_value.end()) {
        flag.option = *joined;
        flag.value = word.substr(joined->size());
      }
    }
    flags.push_back(std::move(flag));
  }
  return flags;
}

Strings folders_searched(const Strings& words) {
  Strings folders;
  for (const Flag& flag : parse_flags(words)) {
    if (flag.is_include_folder() || flag.option == "-L") {
      folders.push_back(flag.value);
    }
  }
  return folders;
}

Strings with_paths_from(const std::string& folder, const Strings& words) {
  return with_relative_paths(words, [&](const std::string& path) { return folder + "/" + path; });
}

Strings with_relative_paths(const Strings& words, const std::function<std::string(const std::string&)>& moved) {
  Strings changed;
  for (Flag& flag : parse_flags(words)) {
    if (takes_path(flag) && !flag.value.empty() && !flag.value.starts_with('/')) {
      std::string& last_word = flag.words.back();
      last_word.replace(last_word.size() - flag.value.size(), flag.value.size(), moved(flag.value));
    }
    append(changed, flag.words);
  }
  return changed;
}

Strings flags_for_c(const Strings& words) {
  Strings kept = words;
  std::erase_if(kept, [](const std::string& word) { return matches("-std=*++*", word); });
  return kept;
}

Strings flags_for_cxx(const Strings& words) {
  Strings kept = words;
  std::erase_if(kept, [](const std::string& word) { return word.starts_with("-std=") && !matches("*++*", word); });
  return kept;
}

} // namespace orchestrate
