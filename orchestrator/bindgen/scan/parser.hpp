#pragma once

#include "bindgen/scan/feature_tests.hpp"

namespace orchestrate {

struct ScanOrder {
  /// The file that includes the headers.
  std::string source_path;
  /// Patterns for the files whose declarations count; see `is_own_file`.
  Strings own_files;
  Strings clang_arguments;
  /// The real compiler, with its flags.
  Strings compiler;
  /// Set if MSVC may have built the library, so that only what it and the real compiler agree on can be bound.
  std::string msvc_triple;
};

/// Parses the headers in one language, with libclang posing as the real compiler: it has that one's macros and none of
/// its own. System headers may then use what libclang lacks, so errors in them are to be expected.
class HeaderParser {
public:
  HeaderParser(const ScanOrder& order, HeaderLanguage language);

  /// With function bodies, comments and macros.
  clang::TranslationUnit parse();
  /// Without those, and with `probes` after the headers. An error in one probe does not disturb the next.
  clang::TranslationUnit parse_with(const std::string& probes);
  /// As `parse_with`, but with MSVC's layouts, and with MSVC's macros in all of `earlier`'s files but the system's.
  clang::TranslationUnit parse_as_msvc(const clang::TranslationUnit& earlier, const std::string& probes) const;

  bool is_accepted_by_compiler() const { return compiler_.accepts(order_.source_path); }

private:
  clang::TranslationUnit parse_until_settled(const std::string& more_source, const Strings& more_arguments,
                                             unsigned options);

  const ScanOrder& order_;
  HostCompiler compiler_;
  std::string source_;
  Strings arguments_;
  bool is_clang_;
  FeatureTests feature_tests_;
};

} // namespace orchestrate
