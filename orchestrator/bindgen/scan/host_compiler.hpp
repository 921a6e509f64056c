#pragma once

#include "support/text.hpp"

namespace orchestrate {

enum class HeaderLanguage { cxx, c };

/// Without the flags that choose C++'s standard, and with those that choose the language.
Strings flags_for(HeaderLanguage language, Strings flags);

/// The compiler that will build the bindings. Where libclang might see a header otherwise, this one is asked.
class HostCompiler {
public:
  /// `command` has the program and its flags for C++.
  HostCompiler(const Strings& command, HeaderLanguage language) : command_(flags_for(language, command)) {}

  /// A -D flag for each macro that is defined at the top of a source.
  Strings predefined_macros() const;
  bool accepts(const std::string& source_path) const;
  /// The output of the preprocessor, less any part that it refuses.
  std::string preprocess(const std::string& text) const;

private:
  Strings command_;
};

} // namespace orchestrate
