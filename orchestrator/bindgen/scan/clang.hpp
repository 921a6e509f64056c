#pragma once

#include "support/text.hpp"

#include <clang-c/Index.h>

#include <cstdint>
#include <map>
#include <memory>

/// The owning layer over libclang's handles.
namespace orchestrate::clang {

/// Takes ownership of the string.
std::string text(CXString string);
std::string name_of(CXCursor cursor);
std::vector<CXCursor> children(CXCursor cursor);

struct Position {
  std::string file;
  int line = 0;
  /// In bytes from the start of the file.
  unsigned offset = 0;
};
/// Within a macro's expansion, this is where the macro was used.
Position position_of(CXSourceLocation location);
Position position_of(CXCursor cursor);

struct ParseError {
  Position position;
  std::string message;
  /// With its notes and source lines, as clang prints it.
  std::string report;
  /// The parser gave up, or the header itself did with `#error`.
  bool is_fatal = false;
  bool is_in_system_header = false;
};

/// Files' paths, to the text that stands in for what is on disk.
using Texts = std::map<std::string, std::string>;

class TranslationUnit {
public:
  TranslationUnit(const std::string& name, const Texts& texts, const Strings& arguments, unsigned options);

  CXCursor root() const;
  /// In bytes, on the target that the arguments chose.
  int64_t pointer_size() const;
  std::vector<ParseError> errors() const;
  Strings included_files() const;
  bool is_system_header(const std::string& file) const;
  std::string_view text_of(const std::string& file) const;
  Strings tokens(CXCursor cursor) const;

private:
  std::unique_ptr<void, decltype(&clang_disposeIndex)> index_;
  std::unique_ptr<CXTranslationUnitImpl, decltype(&clang_disposeTranslationUnit)> unit_;
};

} // namespace orchestrate::clang
