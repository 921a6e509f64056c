// Chooses the arguments that make libclang see what the real compiler sees.

#include "bindgen/scan/parser.hpp"

#include "bindgen/scan/types.hpp"
#include "support/os/files.hpp"

#include <fmt/core.h>

namespace orchestrate {
namespace {

/// Outside nvcc, CUDA's headers define these as nothing, unless they are defined already.
Strings execution_space_defines() {
  Strings defines;
  for (const char* space : {"host", "device", "global"}) {
    defines.push_back(fmt::format(R"(-D__{0}__=__attribute__((annotate("cuda-{0}"))))", space));
  }
  for (const char* memory : {"constant", "shared", "managed"}) {
    defines.push_back(fmt::format(R"(-D__{}__=__attribute__((annotate("cuda-device"))))", memory));
  }
  return defines;
}

/// What the C library's headers expect of GCC, in terms that libclang knows.
Strings stand_ins_for_gcc(const Strings& predefined, HeaderLanguage language) {
  Strings defines = {"-D__malloc__(...)="};
  // C++ has these types from GCC 13 on.
  const auto is_old_gcc = [](const std::string& flag) { return matches("-D__GNUC__=?|-D__GNUC__=1[012]", flag); };
  if (language == HeaderLanguage::c || std::ranges::none_of(predefined, is_old_gcc)) {
    append(defines, {"-D_Float32=float", "-D_Float64=double", "-D_Float32x=double", "-D_Float64x=long double",
                     "-D_Float128=__float128"});
  }
  return defines;
}

/// MinGW's own headers need the compiler's true macros. In other files they get names of the same length, so that no
/// position changes, and only those that stand for MSVC's are then defined.
std::string with_msvc_macros(std::string text) {
  for (const std::string name : {"_MSC_VER", "_MSC_FULL_VER", "_MSC_EXTENSIONS", "__GNUC__", "__GNUG__", "__clang__",
                                 "__MINGW32__", "__MINGW64__"}) {
    text = replace_all(text, name, "X" + name.substr(1));
  }
  return text;
}

} // namespace

HeaderParser::HeaderParser(const ScanOrder& order, HeaderLanguage language)
    : order_(order), compiler_(order.compiler, language), source_(os::read_file(order.source_path).value()),
      arguments_(flags_for(language, order.clang_arguments)) {
  const Strings predefined = compiler_.predefined_macros();
  is_clang_ = contains(predefined, "-D__clang__=1");
  append(arguments_, {"-undef", "-ferror-limit=0", "-fno-spell-checking", "-Wno-everything"});
  append(arguments_, execution_space_defines());
  append(arguments_, predefined);
  if (!is_clang_) {
    append(arguments_, stand_ins_for_gcc(predefined, language));
  }
}

clang::TranslationUnit HeaderParser::parse() {
  return parse_until_settled("", {"-fretain-comments-from-system-headers", "-fparse-all-comments"},
                             CXTranslationUnit_DetailedPreprocessingRecord);
}

clang::TranslationUnit HeaderParser::parse_with(const std::string& probes) {
  // C leaves the value of such a shift open, and compilers differ.
  return parse_until_settled(probes, {"-Werror=shift-count-overflow", "-Werror=shift-count-negative"},
                             CXTranslationUnit_SkipFunctionBodies);
}

clang::TranslationUnit HeaderParser::parse_as_msvc(const clang::TranslationUnit& earlier,
                                                   const std::string& probes) const {
  clang::Texts texts;
  for (const auto& file : earlier.included_files()) {
    if (!earlier.is_system_header(file) || is_own_file(order_.own_files, file)) {
      texts[file] = with_msvc_macros(std::string(earlier.text_of(file)));
    }
  }
  texts[order_.source_path] = source_ + probes;
  Strings arguments = arguments_;
  append(arguments, feature_tests_.defines());
  append(arguments, {"--target=" + order_.msvc_triple, "-fms-extensions", "-fno-ms-compatibility", "-DXMSC_VER=1940",
                     "-DXMSC_FULL_VER=194000000", "-DXMSC_EXTENSIONS=1"});
  arguments.emplace_back(order_.msvc_triple.starts_with("x86_64") ? "-D_M_X64=100" : "-D_M_ARM64=1");
  return {order_.source_path, texts, arguments, CXTranslationUnit_SkipFunctionBodies};
}

clang::TranslationUnit HeaderParser::parse_until_settled(const std::string& more_source, const Strings& more_arguments,
                                                         unsigned options) {
  // A new answer can lead to a new file, with more questions.
  while (true) {
    clang::Texts texts = feature_tests_.texts();
    texts[order_.source_path] = source_ + more_source;
    Strings arguments = arguments_;
    append(arguments, more_arguments);
    append(arguments, feature_tests_.defines());
    clang::TranslationUnit unit(order_.source_path, texts, arguments, options);
    if (is_clang_ || !feature_tests_.take_over(unit, compiler_)) {
      return unit;
    }
  }
}

} // namespace orchestrate
