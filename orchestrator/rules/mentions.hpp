#pragma once

#include <set>
#include <string>
#include <string_view>

namespace orchestrate {

/// What a source may refer to, whichever way its conditions go. With no toolkit there is no
/// preprocessor to ask, so this only looks for words, and errs towards too many.
struct Mentions {
  /// As `#include` spells them.
  std::set<std::string> files;
  /// Each word of Cython's `cimport` statements.
  std::set<std::string> modules;
  /// A macro names some file.
  bool has_computed_include = false;
};

enum class Syntax { c, cython };

Mentions find_mentions(std::string_view text, Syntax syntax);

} // namespace orchestrate
