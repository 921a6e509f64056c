// Looks into -Wl and -Xlinker.

#include "toolchain/link_flags.hpp"

#include "toolchain/flags.hpp"

#include <utility>

namespace orchestrate {
namespace {

constexpr std::string_view list_for_linker = "-Wl,";

Strings linker_words_of(const Flag& flag) {
  if (flag.option == "-Xlinker") {
    return {flag.value};
  }
  if (flag.option.starts_with(list_for_linker)) {
    return split(flag.option.substr(list_for_linker.size()), ",");
  }
  return {};
}

/// Replaces each of the linker's words by what `change` returns for it. An empty answer removes the word.
Strings with_linker_words(const Strings& flags, const std::function<std::string(const std::string&)>& change) {
  Strings changed;
  for (const Flag& flag : parse_flags(flags)) {
    const Strings before = linker_words_of(flag);
    Strings after;
    std::ranges::transform(before, std::back_inserter(after), change);
    std::erase(after, "");
    if (after == before) {
      append(changed, flag.words);
      continue;
    }
    for (const auto& word : after) {
      append(changed, {"-Xlinker", word});
    }
  }
  return changed;
}

bool is_input_of_link(const std::string& word) {
  return !word.starts_with('-') && matches("*.a|*.o|*.so|*.so.[0-9]*|*.ld|*.lds", word);
}

} // namespace

Strings linker_words(const Strings& flags) {
  Strings words;
  for (const Flag& flag : parse_flags(flags)) {
    append(words, linker_words_of(flag));
  }
  return words;
}

Strings files_linked(const Strings& flags) {
  Strings files;
  with_linker_files(flags, [&](const std::string& file) {
    if (is_input_of_link(file)) {
      append_unique(files, file);
    }
    return file;
  });
  return files;
}

Strings libraries_linked(const Strings& flags) {
  Strings names;
  for (const Strings& words : {flags, linker_words(flags)}) {
    for (const Flag& flag : parse_flags(words)) {
      if (flag.option == "-l") {
        append_unique(names, flag.value);
      }
    }
  }
  return names;
}

Strings run_paths_among(const Strings& linker_words) {
  Strings folders;
  for (size_t i = 0; i < linker_words.size(); ++i) {
    const std::string& word = linker_words[i];
    if (matches("-rpath=*|--rpath=*", word)) {
      append(folders, split(word.substr(word.find('=') + 1), ":"));
    } else if (matches("-rpath|--rpath", word) && i + 1 < linker_words.size()) {
      append(folders, split(linker_words[++i], ":"));
    }
  }
  return folders;
}

Strings without_group_marks(const Strings& flags) {
  return with_linker_words(flags, [](const std::string& word) {
    return matches("--start-group|-start-group|--end-group|-end-group|-(|-)", word) ? "" : word;
  });
}

Strings without_process_wide_arithmetic(const Strings& flags) {
  Strings kept;
  for (const Flag& flag : parse_flags(flags)) {
    if (flag.option == "-Ofast") {
      kept.emplace_back("-O3");
    } else if (!matches("-ffast-math|--fast-math|-funsafe-math-optimizations|-ffp-model=fast", flag.option)) {
      append(kept, flag.words);
    }
  }
  return kept;
}

Strings needed_at_link(const Strings& compile_flags) {
  Strings needed;
  for (const auto& flag : compile_flags) {
    if (matches("-flto|-flto=*", flag)) {
      append_unique(needed, flag);
    }
  }
  return needed;
}

Strings with_linker_files(const Strings& flags, const std::function<std::string(const std::string&)>& moved) {
  const std::string takes_file = "--version-script|-version-script|--dynamic-list|--script|-T";
  std::string previous;
  const auto move_in_word = [&](const std::string& word) {
    const std::string option = std::exchange(previous, word);
    if (const size_t equals = word.find('=');
        equals != std::string::npos && matches(takes_file, word.substr(0, equals))) {
      return word.substr(0, equals + 1) + moved(word.substr(equals + 1));
    }
    if (matches(takes_file, option) || (is_input_of_link(word) && !matches("-soname|--soname|-h", option))) {
      return moved(word);
    }
    return word;
  };

  Strings changed;
  for (const Flag& flag : parse_flags(with_linker_words(flags, move_in_word))) {
    if (is_input_of_link(flag.option)) {
      changed.push_back(moved(flag.option));
    } else {
      append(changed, flag.words);
    }
  }
  return changed;
}

} // namespace orchestrate
