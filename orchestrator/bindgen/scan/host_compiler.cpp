// Runs the real compiler on small questions.

#include "bindgen/scan/host_compiler.hpp"

#include "support/error.hpp"
#include "support/os/process.hpp"

namespace orchestrate {
namespace {

os::Outcome ask_compiler(Strings command, const Strings& question) {
  append(command, question);
  return os::run({.argv = command});
}

} // namespace

Strings flags_for(HeaderLanguage language, Strings flags) {
  if (language == HeaderLanguage::cxx) {
    append(flags, {"-x", "c++"});
  } else {
    std::erase_if(flags, [](const std::string& flag) { return flag.starts_with("-std="); });
    append(flags, {"-std=gnu17", "-x", "c"});
  }
  return flags;
}

Strings HostCompiler::predefined_macros() const {
  constexpr std::string_view directive = "#define ";
  const os::Outcome outcome = ask_compiler(command_, {"-dM", "-E", "/dev/null"});
  if (!outcome.succeeded()) {
    throw Error("the compiler does not work: it {}. Check CXX and the flag variables.\n{}", outcome.describe(),
                trim(outcome.err));
  }
  Strings flags;
  for (const auto& line : split(outcome.out, "\n")) {
    const size_t name_end = std::min(line.find(' ', directive.size()), line.size());
    // Before version 10, GCC lists `__has_include` among its macros.
    if (line.starts_with(directive) && !line.starts_with("#define __has_")) {
      flags.push_back("-D" + line.substr(directive.size(), name_end - directive.size()) + "=" +
                      trim(line.substr(name_end)));
    }
  }
  return flags;
}

bool HostCompiler::accepts(const std::string& source_path) const {
  return ask_compiler(command_, {"-fsyntax-only", source_path}).succeeded();
}

std::string HostCompiler::preprocess(const std::string& text) const {
  // The scanner runs in a scratch folder, and asks in both languages at once.
  const fs::path file = os::make_unique_directory(".") / "question";
  os::write_file(file, text);
  return ask_compiler(command_, {"-E", "-P", file}).out;
}

} // namespace orchestrate
