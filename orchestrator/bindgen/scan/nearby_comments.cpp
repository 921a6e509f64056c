// libclang attaches comments to declarations, but not to parameters.

#include "bindgen/scan/nearby_comments.hpp"

namespace orchestrate {
namespace {

/// The comments in a stretch of source that has no string in it, each on a line of its own.
std::string comments_in(std::string_view source) {
  std::string found;
  size_t start = 0;
  while ((start = std::min(source.find("/*", start), source.find("//", start))) != std::string_view::npos) {
    const std::string_view closing = source[start + 1] == '*' ? "*/" : "\n";
    const size_t end = std::min(source.find(closing, start + 2), source.size()) + closing.size();
    found += trim(source.substr(start, end - start)) + "\n";
    start = end;
  }
  return found;
}

/// Where the text between two parameters stops being about the first.
size_t end_of_trailing_comment(std::string_view gap) {
  if (const size_t line_end = gap.find('\n'); line_end != std::string_view::npos) {
    const size_t opening = gap.substr(0, line_end).rfind("/*");
    return opening == std::string_view::npos ? line_end : std::max(line_end, gap.find("*/", opening) + 2);
  }
  return trim(gap).starts_with(',') ? 0 : std::min(gap.rfind(','), gap.size());
}

} // namespace

std::string comment_of(CXCursor declaration) {
  std::string comment = clang::text(clang_Cursor_getRawCommentText(declaration));
  if (comment.empty() || matches("/[*][*!][!*]*|//[/!][!/]*", comment.substr(0, 4))) {
    return comment;
  }
  // One with a gap below it is a licence, or the heading of a section.
  const int last_line = clang::position_of(clang_getRangeEnd(clang_Cursor_getCommentRange(declaration))).line;
  const int first_line = clang::position_of(clang_getRangeStart(clang_getCursorExtent(declaration))).line;
  return last_line + 1 >= first_line ? comment : "";
}

Strings parameter_comments(CXCursor function, const clang::TranslationUnit& unit) {
  const int count = std::max(0, clang_Cursor_getNumArguments(function));
  Strings comments(count);
  const clang::Position name = clang::position_of(function);
  const std::string_view file = unit.text_of(name.file);
  size_t gap_start = name.offset;
  for (int i = 0; i < count; ++i) {
    const CXSourceRange extent = clang_getCursorExtent(clang_Cursor_getArgument(function, i));
    const size_t start = clang::position_of(clang_getRangeStart(extent)).offset;
    // So it is where a macro wrote the parameters.
    if (start <= gap_start || start > file.size()) {
      return Strings(count);
    }
    const std::string_view gap = file.substr(gap_start, start - gap_start);
    const size_t middle = i == 0 ? 0 : std::min(end_of_trailing_comment(gap), gap.size());
    if (i > 0) {
      comments[i - 1] += comments_in(gap.substr(0, middle));
    }
    comments[i] = comments_in(gap.substr(middle));
    gap_start = clang::position_of(clang_getRangeEnd(extent)).offset;
  }
  if (count > 0 && gap_start < file.size()) {
    // After the list, a comment is the last parameter's only if that stands on a line of its own.
    const std::string_view rest = file.substr(gap_start, file.find('\n', gap_start) - gap_start);
    const bool has_own_line = file.find('\n', name.offset) < gap_start;
    comments.back() += comments_in(has_own_line ? rest : rest.substr(0, rest.find(';')));
  }
  return comments;
}

} // namespace orchestrate
