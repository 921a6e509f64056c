#pragma once

#include "support/text.hpp"

#include <functional>

/// Reads the flags of GCC and Clang, as users write them.
namespace orchestrate {

/// One option, with its value if it takes one.
struct Flag {
  /// "-I" for both `-Ia` and `-I a`. For an option that is not known to take a value, the whole word.
  std::string option;
  std::string value;
  /// As it was written: one word or two.
  Strings words;

  /// Its value is a folder that is searched for headers.
  bool is_include_folder() const;
  /// Its value is a file that is read before the source.
  bool is_forced_include() const;
};

std::vector<Flag> parse_flags(const Strings& words);

/// The folders that flags add to the search for headers or libraries.
Strings folders_searched(const Strings& words);

/// Puts `folder` before each relative path among the flags' values.
Strings with_paths_from(const std::string& folder, const Strings& words);
/// Passes each of those paths through `moved`, which returns the path to use.
Strings with_relative_paths(const Strings& words, const std::function<std::string(const std::string&)>& moved);

/// Flags that were written for C and C++ alike, without a `-std` of the other language.
Strings flags_for_c(const Strings& words);
Strings flags_for_cxx(const Strings& words);

} // namespace orchestrate
