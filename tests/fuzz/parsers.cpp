// Properties of the parsers that this project wrote itself. tests/fuzz/run fuzzes them, and the unit
// tests replay the inputs in found/. An input's first byte picks the parser.

#include "bindgen/model/comments.hpp"
#include "engine/read_reports.hpp"
#include "manifest/line.hpp"
#include "rules/mentions.hpp"
#include "support/depfile.hpp"
#include "support/digest.hpp"
#include "support/elf.hpp"
#include "support/error.hpp"
#include "support/pe.hpp"

#include <array>

namespace orchestrate {
namespace {

void require(bool holds, const char* property) {
  if (!holds) {
    throw std::logic_error(property);
  }
}

void depfiles(const std::string& input) {
  require(!contains(parse_depfile(input), ""), "no file has an empty name");
  Strings files = split(input, "\n");
  std::erase_if(files, [](const std::string& file) { return file.ends_with('\\'); });
  require(parse_depfile(write_depfile(files)) == files, "a depfile gives back the names that it was written from");
}

void linker_traces(const std::string& input) {
  for (const auto& file : parse_linker_trace(input)) {
    require(!file.empty() && input.find(file) != std::string::npos, "each file is named in the trace");
  }
}

void records(const std::string& input) {
  const Strings fields = split(input, ",");
  require(decode_record(encode_record(fields)) == fields, "a record gives back its fields");
  // A true checksum lets any bytes through to the fields' parser.
  const std::string sealed = digest_of(input) + input;
  const auto decoded = decode_record(sealed);
  require(!decoded || encode_record(*decoded) == sealed, "only what encode_record writes is accepted");
}

void patterns(const std::string& input) {
  const std::string pattern = input.substr(0, input.find('\n'));
  const std::string text = input.substr(pattern.size());
  require(!matches_path(pattern, text) || matches_path("**/" + pattern, "folder/" + text), "** stands for a folder");
  require(!matches(pattern, text) || text.empty() || matches("other|" + pattern, text), "an alternative only adds");
  require(has_wildcard(pattern) || matches(pattern + "*", pattern + "tail"), "text without wildcards is literal");
}

void words(const std::string& input) {
  const Strings argv = split(input, ",");
  require(split_words(display_command(argv)) == argv, "a shown command splits into the same words");
  try {
    require(split_words(input).size() <= input.size(), "a word takes a character");
  } catch (const UsageError&) {
    require(input.find_first_of("'\"") != std::string::npos, "only a quote can be left open");
  }
}

void release_lines(const std::string& input) {
  const auto line = parse_line(input);
  const auto again = line ? parse_line(line->text()) : line;
  require(!line || (again && again->major == line->major && again->least_minor == line->least_minor &&
                    again->most_minor == line->most_minor),
          "a line's text means the same line");
}

void sources(const std::string& input) {
  for (const Syntax syntax : {Syntax::c, Syntax::cython}) {
    require(find_mentions(input + "\n\n#include <last.h>", syntax).files.contains("last.h"),
            "nothing hides a later include");
  }
}

void comments(const std::string& input) {
  const model::Doc doc = model::read_comment(input);
  require(std::ranges::none_of(doc.brief + doc.details, [](unsigned char c) { return c < ' ' && c != '\n'; }),
          "documentation has no control character");
}

void binaries(const std::string& input) {
  const auto dll = pe::parse_dll(input);
  if (const auto library = dll ? dll->library : elf::parse_shared_library(input)) {
    for (const Strings& names : {library->needed, library->needed_versions, library->python_modules}) {
      for (const auto& name : names) {
        require(input.find(name) != std::string::npos, "each name stands in the file");
      }
    }
  }
}

} // namespace
} // namespace orchestrate

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace orchestrate;
  static constexpr std::array parsers = {depfiles,      linker_traces, records,  patterns, words,
                                         release_lines, sources,       comments, binaries};
  if (size > 0) {
    parsers[static_cast<unsigned char>(data[0]) % parsers.size()]({data + 1, size - 1});
  }
  return 0;
}
