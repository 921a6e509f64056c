// Picks includes and cimports out of a source, line by line.

#include "rules/mentions.hpp"

#include "engine/read_reports.hpp"

#include <utility>

namespace orchestrate {
namespace {

constexpr auto none = std::string_view::npos;

void read_directive(std::string_view line, Syntax syntax, Mentions& mentions) {
  const size_t hash = line.find('#');
  const size_t start = line.find_first_not_of(" \t", hash + 1);
  if (hash == none || start == none) {
    return;
  }
  const size_t end = std::min(line.find_first_of(" \t<\"\\/", start), line.size());
  if (!contains(Strings{"include", "include_next", "import", "embed"}, line.substr(start, end - start))) {
    return;
  }
  const size_t open = line.find_first_not_of(" \t", end);
  if (open != none && (line[open] == '<' || line[open] == '"')) {
    mentions.files.emplace(line.substr(open + 1, line.find_first_of(">\"", open + 1) - open - 1));
  } else if (line.find("//") > hash && (syntax != Syntax::cython || start == hash + 1)) {
    // In Cython, "# include" with a space is more likely a comment.
    mentions.has_computed_include = true;
  }
}

/// `include "x.pxi"`, `cdef extern from "x.h"` and `cimport`.
void read_statement(const std::string& statement, Mentions& mentions) {
  const Strings words = split(statement, " \t.,;:()\\\"'");
  if (contains(words, "cimport") || contains(words, "cimports")) {
    mentions.modules.insert(words.begin(), words.end());
  }
  if (contains(words, "include") || contains(words, "extern")) {
    const Strings pieces = split(" " + statement, "\"'<>");
    mentions.files.insert(pieces.begin() + 1, pieces.end());
  }
}

} // namespace

Mentions find_mentions(std::string_view text, Syntax syntax) {
  Mentions mentions;
  std::ranges::move(find_include_tests(text), std::inserter(mentions.files, mentions.files.end()));
  std::string statement;
  bool in_list = false;
  if (constexpr std::string_view byte_order_mark = "\xef\xbb\xbf"; text.starts_with(byte_order_mark)) {
    text.remove_prefix(byte_order_mark.size());
  }
  for (const auto& line : split(text, "\r\n")) {
    read_directive(line, syntax, mentions);
    if (syntax != Syntax::cython) {
      continue;
    }
    const std::string code = line.substr(0, line.find('#'));
    in_list = (in_list || matches("*cimport*(*", code)) && code.find(')') == none;
    statement += line + " ";
    if (!in_list && !line.ends_with('\\')) {
      read_statement(std::exchange(statement, {}), mentions);
    }
  }
  read_statement(statement, mentions);
  return mentions;
}

} // namespace orchestrate
