#pragma once

#include "bindgen/scan/clang.hpp"
#include "bindgen/scan/host_compiler.hpp"

#include <set>

namespace orchestrate {

/// `__has_attribute` and its kin are built into libclang, which answers them for itself. So outside the system's
/// headers they are renamed to macros that hold the real compiler's answers.
class FeatureTests {
public:
  /// Looks through the files that are new since the last call. Returns whether the unit must be parsed again.
  bool take_over(const clang::TranslationUnit& unit, const HostCompiler& compiler);

  /// The files in which the tests are renamed.
  const clang::Texts& texts() const { return texts_; }
  const Strings& defines() const { return defines_; }

private:
  void ask(const HostCompiler& compiler);

  std::set<std::string> files_seen_;
  /// All that a test might be asked about, since a header may wrap it in macros of its own.
  std::set<std::string> subjects_;
  clang::Texts texts_;
  Strings defines_;
};

} // namespace orchestrate
