// Has the real compiler answer a header's `#if __has_attribute(...)`.

#include "bindgen/scan/feature_tests.hpp"

#include <fmt/core.h>

namespace orchestrate {
namespace {

/// Each follows `__has_`. A renamed one follows `__HAS_`, which is as long, so that no position changes.
constexpr std::string_view feature_tests[] = {"attribute", "builtin",   "cpp_attribute", "c_attribute",
                                              "feature",   "extension", "warning",       "declspec_attribute"};

bool has_feature_test(std::string_view text) {
  for (size_t at = text.find("__has_"); at != std::string_view::npos; at = text.find("__has_", at + 1)) {
    const std::string_view rest = text.substr(at + std::string_view("__has_").size());
    if (std::ranges::any_of(feature_tests, [&](std::string_view test) { return rest.starts_with(test); })) {
      return true;
    }
  }
  return false;
}

/// Adds each name that stands alone in parentheses in a directive. Returns the text with the tests renamed, and with
/// a scoped name among those, such as `gnu::pure`, made into one word.
std::string rename_feature_tests(std::string text, std::set<std::string>& subjects) {
  bool is_continued = false;
  for (size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find('\n', start), text.size());
    const std::string line = trim(std::string_view(text).substr(start, end - start));
    const bool is_directive = is_continued || line.starts_with('#');
    is_continued = is_directive && line.ends_with('\\');
    if (!is_directive) {
      continue;
    }
    for (const auto& piece : split(line.substr(std::min(line.find('('), line.size())), "(")) {
      const std::string subject = trim(piece.substr(0, piece.find(')')));
      const std::string word = replace_all(subject, "::", "__");
      if (!is_identifier(word)) {
        continue;
      }
      subjects.insert(subject);
      if (word != subject && lower(line).find("attribute") != std::string::npos) {
        text.replace(start, end - start, replace_all(text.substr(start, end - start), subject, word));
      }
    }
  }
  for (const std::string_view test : feature_tests) {
    text = replace_all(text, fmt::format("__has_{}", test), fmt::format("__HAS_{}", test));
  }
  return text;
}

} // namespace

bool FeatureTests::take_over(const clang::TranslationUnit& unit, const HostCompiler& compiler) {
  Strings files = unit.included_files();
  std::erase_if(files,
                [&](const std::string& file) { return files_seen_.contains(file) || unit.is_system_header(file); });
  const auto tests_features = [&](const std::string& file) { return has_feature_test(unit.text_of(file)); };
  if (files.empty() || (texts_.empty() && std::ranges::none_of(files, tests_features))) {
    return false;
  }
  for (const auto& file : files) {
    files_seen_.insert(file);
    std::string renamed = rename_feature_tests(std::string(unit.text_of(file)), subjects_);
    if (renamed != unit.text_of(file)) {
      texts_[file] = std::move(renamed);
    }
  }
  ask(compiler);
  return true;
}

void FeatureTests::ask(const HostCompiler& compiler) {
  // Each line that survives is a macro's name and its value.
  std::string question;
  for (const std::string_view test : feature_tests) {
    question += fmt::format("#ifdef __has_{0}\n__HAS_{0}(x) __ANSWER_{0}_##x\n", test);
    for (const auto& subject : subjects_) {
      // A test expands a macro, and few macros expand to something that it takes.
      question += fmt::format("#ifndef {0}\n#if __has_{1}({2})\n__ANSWER_{1}_{0} __has_{1}({2})\n#endif\n#endif\n",
                              replace_all(subject, "::", "__"), test, subject);
    }
    question += "#endif\n";
  }
  defines_.clear();
  for (const auto& line : split(compiler.preprocess(question), "\n")) {
    if (const Strings words = split(line, " "); words.size() == 2) {
      defines_.push_back(fmt::format("-D{}={}", words[0], words[1]));
    }
  }
}

} // namespace orchestrate
