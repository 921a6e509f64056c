// Lists, examines and links files through the system's own calls.

#include "support/os/folder.hpp"

#include "support/digest.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>

namespace orchestrate::os {
namespace {

struct Listed {
  std::string name;
  /// As `dirent` has it. Some file systems never tell.
  unsigned char type = DT_UNKNOWN;
};

std::vector<Listed> read_folder(const std::string& folder) {
  std::vector<Listed> entries;
  const std::unique_ptr<DIR, int (*)(DIR*)> stream(opendir(folder.c_str()), closedir);
  while (const dirent* const entry = stream ? readdir(stream.get()) : nullptr) {
    if (const std::string_view name = entry->d_name; name != "." && name != "..") {
      entries.push_back({.name = std::string(name), .type = entry->d_type});
    }
  }
  return entries;
}

void survey_below(const std::string& top, const std::string& prefix, Tree& tree) {
  const Folder folder(top + "/" + prefix);
  Tree entries;
  for (auto& [name, type] : read_folder(top + "/" + prefix)) {
    const Stamp stamp = folder.stamp(name.c_str());
    entries.push_back({.path = stamp.kind == FileKind::directory ? name + "/" : std::move(name), .stamp = stamp});
  }
  std::ranges::sort(entries, {}, &TreeEntry::path);
  for (const auto& [name, stamp] : entries) {
    tree.push_back({.path = prefix + name, .stamp = stamp});
    if (stamp.kind == FileKind::directory) {
      survey_below(top, prefix + name, tree);
    }
  }
}

} // namespace

Strings files_and_folders(const std::string& folder) {
  Strings names;
  for (auto& [name, type] : read_folder(folder)) {
    const FileKind kind = type == DT_REG ? FileKind::file : status(folder + "/" + name).kind;
    if (kind != FileKind::missing) {
      names.push_back(kind == FileKind::directory ? name + "/" : std::move(name));
    }
  }
  return names;
}

Folder::Folder(const std::string& location) : descriptor_(open(location.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC)) {}

Stamp Folder::stamp(const char* name) const {
  struct stat raw{};
  if (!descriptor_ || fstatat(descriptor_.get(), name, &raw, AT_SYMLINK_NOFOLLOW) != 0) {
    return {};
  }
  if (!S_ISREG(raw.st_mode)) {
    return {.kind = S_ISDIR(raw.st_mode) ? FileKind::directory : FileKind::missing};
  }
  const std::array<int64_t, 4> facts = {static_cast<int64_t>(raw.st_ino), raw.st_size, raw.st_mtim.tv_sec,
                                        raw.st_mtim.tv_nsec};
  return {.kind = (raw.st_mode & 0111) ? FileKind::executable : FileKind::file,
          .metadata = short_digest({reinterpret_cast<const char*>(facts.data()), sizeof facts})};
}

bool Folder::link_from(const Folder& other, const char* name) const {
  return linkat(other.descriptor_.get(), name, descriptor_.get(), name, 0) == 0;
}

Tree survey(const std::string& folder) {
  Tree tree;
  survey_below(folder, "", tree);
  return tree;
}

} // namespace orchestrate::os
