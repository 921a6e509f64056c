// Copies, links or keeps each file of a new build.

#include "build/staging.hpp"

#include "engine/observer.hpp"

namespace orchestrate {
namespace {

constexpr size_t most_files_copied = 1000;
constexpr uint64_t most_bytes_copied = 8 << 20;

uint64_t token_of(const BuildFile& file, const os::Stamp& stamp) { return short_digest(file.digest, stamp.metadata); }

/// Calls `visit` with each folder and file of the build in the order of a tree. For a folder the file is null.
template <typename Visit> void for_each_entry(const BuildFiles& files, const Visit& visit) {
  std::string_view last;
  for (const auto& [path, file] : files) {
    const size_t shared = std::ranges::mismatch(path, last).in1 - path.begin();
    for (size_t slash = path.find('/', shared); slash != std::string::npos; slash = path.find('/', slash + 1)) {
      visit(path.substr(0, slash + 1), nullptr);
    }
    visit(path, &file);
    last = path;
  }
}

struct Comparison {
  /// The tree that is wanted. What is absent or wrong has no kind yet.
  os::Tree wanted;
  /// What is there, and is wrong or not wanted.
  Strings strays;
};

Comparison compare(const fs::path& folder, const os::Tree& tree, const BuildFiles& files, const KnownContents& known) {
  Comparison found;
  found.wanted.reserve(std::max(tree.size(), files.size()));
  auto present = tree.begin();
  for_each_entry(files, [&](const std::string& path, const BuildFile* file) {
    for (; present != tree.end() && present->path < path; ++present) {
      found.strays.push_back(present->path);
    }
    const bool is_right = present != tree.end() && present->path == path &&
                          (!file || known.confirms(*file, present->stamp, folder, path));
    found.wanted.push_back({.path = path, .stamp = is_right ? (present++)->stamp : os::Stamp()});
  });
  for (; present != tree.end(); ++present) {
    found.strays.push_back(present->path);
  }
  return found;
}

/// Links files from the last build, or else copies them. It is quickest with one folder's files after each other.
class FileSupply {
public:
  FileSupply(const fs::path& staging, const fs::path& last_build, const KnownContents& known)
      : staging_(staging), last_build_(last_build), known_(known) {}

  os::Stamp provide(const std::string& path, const BuildFile& file) {
    const std::string_view folder = std::string_view(path).substr(0, path.rfind('/') + 1);
    if (folder_ != folder) {
      folder_ = folder;
      ours_ = os::Folder(staging_ / folder);
      theirs_ = os::Folder(last_build_ / folder);
    }
    const char* const name = path.c_str() + folder.size();
    if (const os::Stamp old = theirs_.stamp(name);
        known_.confirms(file, old, last_build_, path) && ours_.link_from(theirs_, name)) {
      return old;
    }
    const fs::path target = staging_ / path;
    copy_build_file(file, target);
    // So that any later write changes the time, however coarse the file system's clock.
    fs::last_write_time(target, fs::last_write_time(target) - std::chrono::seconds(2));
    return ours_.stamp(name);
  }

private:
  const fs::path& staging_;
  const fs::path& last_build_;
  const KnownContents& known_;
  std::string folder_;
  os::Folder ours_{staging_};
  os::Folder theirs_{last_build_};
};

} // namespace

void copy_build_file(const BuildFile& file, const fs::path& target) {
  if (!os::copy_content(file.source, target) || digest_of_file(target) != file.digest) {
    throw InputChanged(file.source);
  }
  fs::permissions(target, static_cast<fs::perms>(file.is_executable ? 0755 : 0644));
}

bool is_worth_sharing(const BuildFiles& files) {
  if (files.size() > most_files_copied) {
    return true;
  }
  uint64_t bytes = 0;
  for (const auto& [path, file] : files) {
    bytes += os::status(file.source).size;
  }
  return bytes > most_bytes_copied;
}

void KnownContents::load(const fs::path& file) {
  for (const auto& bytes : decode_record(os::read_file(file).value_or("")).value_or(Strings())) {
    const size_t start = tokens_.size();
    tokens_.resize(start + bytes.size() / sizeof(uint64_t));
    std::copy_n(bytes.data(), (tokens_.size() - start) * sizeof(uint64_t),
                reinterpret_cast<char*>(tokens_.data() + start));
  }
  std::ranges::sort(tokens_);
}

std::string KnownContents::describe(const BuildFiles& files, const os::Tree& tree) {
  std::vector<uint64_t> tokens;
  auto entry = tree.begin();
  for (const auto& [path, file] : files) {
    entry = std::ranges::find(entry, tree.end(), path, &os::TreeEntry::path);
    tokens.push_back(token_of(file, entry->stamp));
  }
  return encode_record({std::string(reinterpret_cast<const char*>(tokens.data()), tokens.size() * sizeof(uint64_t))});
}

bool KnownContents::confirms(const BuildFile& wanted, const os::Stamp& stamp, const fs::path& folder,
                             const std::string& path) const {
  return stamp.kind == (wanted.is_executable ? os::FileKind::executable : os::FileKind::file) &&
         (std::ranges::binary_search(tokens_, token_of(wanted, stamp)) ||
          digest_of_file(folder / path) == wanted.digest);
}

bool holds_exactly(const fs::path& folder, const os::Tree& tree, const BuildFiles& files, const KnownContents& known) {
  if (tree.size() < files.size()) {
    return false;
  }
  const Comparison found = compare(folder, tree, files, known);
  const auto is_lacking = [](const os::TreeEntry& entry) { return entry.stamp.kind == os::FileKind::missing; };
  return std::ranges::none_of(found.wanted, is_lacking) &&
         std::ranges::none_of(found.strays, Observer::is_part_of_tree);
}

os::Tree stage_shared(const BuildFiles& files, const fs::path& staging, const fs::path& last_build,
                      const KnownContents& known) {
  fs::create_directory(staging);
  Comparison found = compare(staging, os::survey(staging), files, known);
  for (const auto& path : found.strays) {
    fs::remove_all(staging / path);
  }
  FileSupply supply(staging, last_build, known);
  auto entry = found.wanted.begin();
  for_each_entry(files, [&](const std::string& path, const BuildFile* file) {
    os::Stamp& stamp = (entry++)->stamp;
    if (stamp.kind == os::FileKind::missing && file) {
      stamp = supply.provide(path, *file);
    } else if (stamp.kind == os::FileKind::missing) {
      fs::create_directory(staging / path);
      stamp.kind = os::FileKind::directory;
    }
  });
  return std::move(found.wanted);
}

} // namespace orchestrate
