#include "rules/mentions.hpp"

#include "engine/reads.hpp"

namespace orchestrate {
namespace {

constexpr auto none = std::string_view::npos;

void read_directive(std::string_view line, bool is_cython, Mentions& mentions) {
  const size_t hash = line.find('#');
  const size_t start = hash == none ? none : line.find_first_not_of(" \t", hash + 1);
  if (start == none) {
    return;
  }
  const size_t end = std::min(line.find_first_of(" \t<\"\\/", start), line.size());
  if (!contains(Strings{"include", "include_next", "import", "embed"}, line.substr(start, end - start))) {
    return;
  }
  const size_t open = line.find_first_not_of(" \t", end);
  if (open != none && (line[open] == '<' || line[open] == '"')) {
    mentions.files.emplace(line.substr(open + 1, line.find_first_of(">\"", open + 1) - open - 1));
  } else if (line.find("//") > hash && (!is_cython || start == hash + 1)) {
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

Mentions find_mentions(std::string_view text, bool is_cython) {
  Mentions mentions;
  std::ranges::move(find_include_tests(text), std::inserter(mentions.files, mentions.files.end()));
  std::string statement;
  bool in_list = false;
  for (const auto& line : split(text.substr(text.starts_with("\xef\xbb\xbf") ? 3 : 0), "\r\n")) {
    read_directive(line, is_cython, mentions);
    if (!is_cython) {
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
