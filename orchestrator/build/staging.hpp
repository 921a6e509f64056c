#pragma once

#include "support/digest.hpp"
#include "support/os/folder.hpp"

#include <map>

/// Fills the folder that becomes a build. A small build gets copies. A large one shares the files that have not changed
/// with the build before it, through hard links; never with the sources or the store, whose edits would reach it.
namespace orchestrate {

/// One file of a build.
struct BuildFile {
  Digest digest;
  /// Where to copy it from.
  std::string source;
  bool is_executable = false;
};
/// By the path within the build's folder.
using BuildFiles = std::map<std::string, BuildFile>;

/// Throws InputChanged if the source no longer has that content.
void copy_build_file(const BuildFile& file, const fs::path& target);

/// Whether sharing is worth its price: an edit to a shared file shows only in its size or its modification time.
bool is_worth_sharing(const BuildFiles& files);

/// Saves hashing: which content a file had when it had some stamp.
class KnownContents {
public:
  /// Adds what `describe` gave. Anything damaged adds nothing.
  void load(const fs::path& file);
  /// `tree` must hold exactly these files.
  static std::string describe(const BuildFiles& files, const os::Tree& tree);

  /// Whether the file with that stamp, at `path` in the folder, is the wanted one.
  bool confirms(const BuildFile& wanted, const os::Stamp& stamp, const fs::path& folder, const std::string& path) const;

private:
  /// Sorted.
  std::vector<uint64_t> tokens_;
};

/// Whether a folder's tree is exactly these files, apart from what the observer leaves out of one.
bool holds_exactly(const fs::path& folder, const os::Tree& tree, const BuildFiles& files, const KnownContents& known);

/// Turns `staging`, which is absent or an old build, into these files. Returns its tree.
os::Tree stage_shared(const BuildFiles& files, const fs::path& staging, const fs::path& last_build,
                      const KnownContents& known);

} // namespace orchestrate
