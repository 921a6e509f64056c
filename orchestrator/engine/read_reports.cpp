// Parses linker traces, and finds what in a source makes a compiler look at other files.

#include "engine/read_reports.hpp"

namespace orchestrate {

Strings parse_linker_trace(std::string_view text) {
  Strings files;
  for (std::string line : split(text, "\n")) {
    // Old linkers print "-lc (/lib/libc.so)" and "(libx.a)y.o", newer ones "libx.a(y.o)".
    if (line.starts_with('(') || (line.starts_with("-l") && line.ends_with(')'))) {
      const size_t open = line.find('(') + 1;
      line = line.substr(open, line.rfind(')') - open);
    } else if (const size_t member = line.find(".a("); member != std::string::npos && line.ends_with(')')) {
      line.resize(member + 2);
    }
    append_unique(files, line);
  }
  std::erase(files, "");
  return files;
}

Strings find_include_tests(std::string_view source) {
  constexpr std::string_view keyword = "__has_include";
  Strings names;
  for (size_t at = source.find(keyword); at != std::string_view::npos; at = source.find(keyword, at + 1)) {
    const size_t open = source.find_first_not_of("_next \t(", at + keyword.size());
    if (open != std::string_view::npos && (source[open] == '<' || source[open] == '"')) {
      append_unique(names, std::string(source.substr(open + 1, source.find_first_of(">\"\n", open + 1) - open - 1)));
    }
  }
  return names;
}

bool may_embed_files(std::string_view source) {
  const auto has = [&](std::string_view directive) { return source.find(directive) != std::string_view::npos; };
  return has("incbin") || has("INCBIN") || has(".include ") || has(".include\\");
}

} // namespace orchestrate
