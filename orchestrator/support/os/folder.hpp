#pragma once

#include "support/os/files.hpp"
#include "support/text.hpp"

/// Work on folders of many thousands of files, where std::filesystem would take longer than the system calls.
namespace orchestrate::os {

/// A file's metadata, without the change time, which a new hard link moves too.
struct Stamp {
  /// A symbolic link counts as missing.
  FileKind kind = FileKind::missing;
  /// A hash of a file's inode, size and modification time.
  uint64_t metadata = 0;
};

struct TreeEntry {
  /// From the top. A folder's ends with "/".
  std::string path;
  Stamp stamp;
};
/// Everything below a folder, sorted by path.
using Tree = std::vector<TreeEntry>;

/// The names in a folder, in any order, with "/" after those of folders. Links are followed, and what is neither a
/// file nor a folder is left out.
Strings files_and_folders(const std::string& folder);

/// An open folder, whose functions take the names in it. One that does not exist is empty.
class Folder {
public:
  explicit Folder(const std::string& location);

  Stamp stamp(const char* name) const;
  /// Makes a hard link to the other's file of that name. False where the file system cannot.
  bool link_from(const Folder& other, const char* name) const;

private:
  Descriptor descriptor_;
};

Tree survey(const std::string& folder);

} // namespace orchestrate::os
