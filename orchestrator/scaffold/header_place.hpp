#pragma once

#include "bindgen/propose/entry.hpp"
#include "support/os/files.hpp"

/// Where a library's headers are. All paths that are passed are absolute.
namespace orchestrate {

/// A path as a manifest should have it: relative to `root`, unless the two have nothing in common but `/`.
std::string as_in_manifest(const fs::path& path, const fs::path& root);

class HeaderPlace {
public:
  struct Surroundings {
    fs::path root;
    Strings more_include_dirs;
    /// The include folders of the toolkits that a build can find by itself.
    Strings toolkit_dirs;
    /// The folders that the compiler searches by itself.
    Strings system_dirs;
  };

  HeaderPlace(const fs::path& header, Surroundings surroundings);

  /// `headers`, and whichever of `include-first`, `include-dirs`, `toolkit-headers` and `declared-in` it takes.
  propose::Entries keys() const;

  /// Adds a header that the user has named.
  void include_first(const std::string& name);
  /// Looks for a header that would mend the first of the scanner's errors, and adds it. False if there is no new one.
  bool include_what_is_missing(const std::string& errors);

private:
  /// The header and all that it includes from its own folders, as `#include` would spell them.
  Strings included_files() const;
  Strings declaring_files() const;
  std::string sibling_that_defines(const std::string& name) const;

  fs::path header_;
  Surroundings surroundings_;
  /// The header's own folder comes first.
  Strings include_dirs_;
  bool is_in_toolkit_ = false;
  /// Its folder holds other libraries' headers too.
  bool shares_its_folder_ = false;
  Strings headers_;
  Strings include_first_;
  /// What is missing, for each header that was added without the user's word.
  Strings reasons_;
};

} // namespace orchestrate
