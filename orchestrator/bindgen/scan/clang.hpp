#pragma once

#include "support/text.hpp"

#include <clang-c/Index.h>

#include <cstdint>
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
};
Position position_of(CXCursor cursor);

class TranslationUnit {
public:
  /// Parses `source` as if it were the content of the file `name`.
  TranslationUnit(const std::string& name, const std::string& source, const Strings& arguments, unsigned options);

  CXCursor root() const;
  /// In bytes, on the target that the arguments chose.
  int64_t pointer_size() const;
  /// The errors with their notes and source lines, as clang prints them; empty if there are none.
  std::string errors() const;
  Strings included_files() const;
  Strings tokens(CXCursor cursor) const;

private:
  std::unique_ptr<void, decltype(&clang_disposeIndex)> index_;
  std::unique_ptr<CXTranslationUnitImpl, decltype(&clang_disposeTranslationUnit)> unit_;
};

} // namespace orchestrate::clang
