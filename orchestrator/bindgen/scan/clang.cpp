// Wraps libclang's C interface in strings, vectors and owners.

#include "bindgen/scan/clang.hpp"

#include "support/error.hpp"

#include <span>

namespace orchestrate::clang {
namespace {

/// A longer line is generated or damaged, and would bury the message.
constexpr size_t longest_line_shown = 400;

/// A diagnostic with its source line and its notes.
std::string describe(CXTranslationUnit unit, CXDiagnostic diagnostic) {
  std::string report =
      text(clang_formatDiagnostic(diagnostic, CXDiagnostic_DisplaySourceLocation | CXDiagnostic_DisplayColumn)) + "\n";
  CXFile file = nullptr;
  unsigned column = 0;
  unsigned offset = 0;
  clang_getExpansionLocation(clang_getDiagnosticLocation(diagnostic), &file, nullptr, &column, &offset);
  size_t size = 0;
  if (const char* bytes = file ? clang_getFileContents(unit, file, &size) : nullptr) {
    const std::string_view rest = std::string_view(bytes, size).substr(offset + 1 - column);
    if (const std::string_view line = rest.substr(0, rest.find_first_of("\r\n")); line.size() < longest_line_shown) {
      report += fmt::format("  {}\n  {:>{}}\n", line, "^", column);
    }
  }
  CXDiagnosticSet notes = clang_getChildDiagnostics(diagnostic);
  for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(notes); ++i) {
    CXDiagnostic note = clang_getDiagnosticInSet(notes, i);
    // The main file is our own list of includes, which the user has never seen.
    if (!clang_Location_isFromMainFile(clang_getDiagnosticLocation(note))) {
      report += describe(unit, note);
    }
  }
  return report;
}

} // namespace

std::string text(CXString string) {
  const char* const bytes = clang_getCString(string);
  std::string copy = bytes ? bytes : "";
  clang_disposeString(string);
  return copy;
}

std::string name_of(CXCursor cursor) { return text(clang_getCursorSpelling(cursor)); }

std::vector<CXCursor> children(CXCursor cursor) {
  std::vector<CXCursor> found;
  clang_visitChildren(
      cursor,
      [](CXCursor child, CXCursor, CXClientData list) {
        static_cast<std::vector<CXCursor>*>(list)->push_back(child);
        return CXChildVisit_Continue;
      },
      &found);
  return found;
}

Position position_of(CXSourceLocation location) {
  CXFile file = nullptr;
  unsigned line = 0;
  unsigned offset = 0;
  clang_getExpansionLocation(location, &file, &line, nullptr, &offset);
  return {.file = text(clang_getFileName(file)), .line = static_cast<int>(line), .offset = offset};
}

Position position_of(CXCursor cursor) { return position_of(clang_getCursorLocation(cursor)); }

TranslationUnit::TranslationUnit(const std::string& name, const Texts& texts, const Strings& arguments,
                                 unsigned options)
    : index_(clang_createIndex(0, 0), clang_disposeIndex), unit_(nullptr, clang_disposeTranslationUnit) {
  std::vector<const char*> argv;
  for (const auto& argument : arguments) {
    argv.push_back(argument.c_str());
  }
  std::vector<CXUnsavedFile> files;
  for (const auto& [path, content] : texts) {
    files.push_back({.Filename = path.c_str(), .Contents = content.data(), .Length = content.size()});
  }
  CXTranslationUnit parsed = nullptr;
  const CXErrorCode code =
      clang_parseTranslationUnit2(index_.get(), name.c_str(), argv.data(), static_cast<int>(argv.size()), files.data(),
                                  files.size(), options, &parsed);
  unit_.reset(parsed);
  if (code == CXError_Crashed) {
    throw Error("libclang crashed on the headers, or needed more than its limit of 4 GiB; "
                "look for a macro or an include that expands without end");
  }
  if (code != CXError_Success) {
    throw Error("libclang refused its arguments; check CPPFLAGS and CXXFLAGS");
  }
}

CXCursor TranslationUnit::root() const { return clang_getTranslationUnitCursor(unit_.get()); }

int64_t TranslationUnit::pointer_size() const {
  const std::unique_ptr<CXTargetInfoImpl, decltype(&clang_TargetInfo_dispose)> target(
      clang_getTranslationUnitTargetInfo(unit_.get()), clang_TargetInfo_dispose);
  return clang_TargetInfo_getPointerWidth(target.get()) / 8;
}

std::vector<ParseError> TranslationUnit::errors() const {
  std::vector<ParseError> errors;
  // Each call to count them would build the list anew.
  CXDiagnosticSet diagnostics = clang_getDiagnosticSetFromTU(unit_.get());
  for (unsigned i = 0; i < clang_getNumDiagnosticsInSet(diagnostics); ++i) {
    CXDiagnostic diagnostic = clang_getDiagnosticInSet(diagnostics, i);
    const CXDiagnosticSeverity severity = clang_getDiagnosticSeverity(diagnostic);
    if (severity < CXDiagnostic_Error) {
      continue;
    }
    const CXSourceLocation location = clang_getDiagnosticLocation(diagnostic);
    errors.push_back({.position = position_of(location),
                      .message = text(clang_getDiagnosticSpelling(diagnostic)),
                      .report = describe(unit_.get(), diagnostic),
                      .is_fatal = severity == CXDiagnostic_Fatal ||
                                  text(clang_getDiagnosticCategoryText(diagnostic)) == "User-Defined Issue",
                      .is_in_system_header = clang_Location_isInSystemHeader(location) != 0});
  }
  return errors;
}

bool TranslationUnit::is_system_header(const std::string& file) const {
  CXFile handle = clang_getFile(unit_.get(), file.c_str());
  return clang_Location_isInSystemHeader(clang_getLocationForOffset(unit_.get(), handle, 0));
}

std::string_view TranslationUnit::text_of(const std::string& file) const {
  size_t size = 0;
  CXFile handle = clang_getFile(unit_.get(), file.c_str());
  const char* const bytes = handle ? clang_getFileContents(unit_.get(), handle, &size) : nullptr;
  return {bytes, size};
}

Strings TranslationUnit::included_files() const {
  Strings files;
  clang_getInclusions(
      unit_.get(),
      [](CXFile file, CXSourceLocation*, unsigned depth, CXClientData list) {
        if (depth > 0) {
          append_unique(*static_cast<Strings*>(list), text(clang_getFileName(file)));
        }
      },
      &files);
  return files;
}

Strings TranslationUnit::tokens(CXCursor cursor) const {
  CXToken* raw = nullptr;
  unsigned count = 0;
  clang_tokenize(unit_.get(), clang_getCursorExtent(cursor), &raw, &count);
  Strings spellings;
  for (const CXToken& token : std::span(raw, count)) {
    if (clang_getTokenKind(token) != CXToken_Comment) {
      spellings.push_back(text(clang_getTokenSpelling(unit_.get(), token)));
    }
  }
  clang_disposeTokens(unit_.get(), raw, count);
  return spellings;
}

} // namespace orchestrate::clang
