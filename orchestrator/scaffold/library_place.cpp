// Looks for a library in the usual places, and checks each candidate against the header.

#include "scaffold/library_place.hpp"

#include "build/exports.hpp"
#include "engine/observer.hpp"
#include "manifest/manifest.hpp"
#include "scaffold/header_place.hpp"
#include "support/elf.hpp"
#include "support/quote.hpp"

namespace orchestrate {
namespace {

/// Beside the header, or in a folder such as `lib` next to one above it or in the project's root.
Strings folders_near(const fs::path& header, const fs::path& root) {
  const fs::path folder = header.parent_path();
  Strings folders = {folder};
  for (const auto& base : {folder.parent_path(), folder.parent_path().parent_path(), root}) {
    // The system's own folders are among the linker's.
    if (!matches("/|/usr", base)) {
      append(folders, {base / "lib", base / "lib64", base / "build", base});
    }
  }
  return folders;
}

bool provides(const fs::path& file, const c::Declarations& declarations) {
  // A file of that name may be a linker script.
  if (!elf::read_shared_library(file)) {
    return false;
  }
  const std::set<std::string> exports = exports_of(file);
  const auto is_needed = [](const c::Function& function) { return !function.is_inline && function.problem.empty(); };
  const auto is_exported = [&](const c::Function& function) {
    return exports.contains(function.name) || exports.contains(function.symbol);
  };
  return std::ranges::none_of(declarations.functions, is_needed) ||
         std::ranges::any_of(declarations.functions, is_exported);
}

std::optional<fs::path> first_that_provides(const std::string& pattern, const Strings& folders,
                                            const c::Declarations& declarations) {
  Observer observer;
  for (const fs::path folder : folders) {
    for (const auto& name : observer.list(folder)) {
      if (matches(pattern, lower(name)) && provides(folder / name, declarations)) {
        return fs::absolute(folder / name).lexically_normal();
      }
    }
  }
  return std::nullopt;
}

/// The dynamic linker does not know where NVIDIA's wheels or a fetched toolkit keep these.
Strings cuda_libraries_among(const Strings& needed, int cuda_major) {
  Strings found;
  for (const Recipe& recipe : catalogue(cuda_major, Platform::native())) {
    if (!recipe.from_driver && contains(needed, recipe.sonames.front())) {
      append_unique(found, recipe.sonames.front());
    }
  }
  return found;
}

} // namespace

Strings guess_library_stems(const std::string& library, const fs::path& header, const std::string& prefix) {
  constexpr std::string_view lib = "lib";
  const std::string stem = lower(header.stem());
  const std::string without_leading_lib = stem.starts_with(lib) ? stem.substr(lib.size()) : stem;
  const std::string without_trailing_lib = stem.ends_with(lib) ? stem.substr(0, stem.size() - lib.size()) : stem;
  return {lower(library), without_leading_lib, without_trailing_lib, lower(prefix)};
}

std::optional<fs::path> find_library_file(const LibraryQuest& quest, const c::Declarations& declarations) {
  const Strings near = folders_near(quest.header, quest.root);
  Strings folders = near;
  append(folders, quest.known_folders);
  if (!quest.soname.empty()) {
    return first_that_provides(lower(quest.soname), folders, {});
  }
  for (const auto& stem : quest.stems) {
    if (auto file = first_that_provides("lib" + stem + ".so|lib" + stem + ".so.*", folders, declarations)) {
      return file;
    }
  }
  // Its name may be any, as libcusolver is for cusolverSp.h.
  return declarations.functions.empty() ? std::nullopt : first_that_provides("*.so|*.so.*", near, declarations);
}

std::optional<int> cuda_major_of(const fs::path& file) {
  const Strings needed = elf::read_shared_library(file).value_or(elf::SharedLibrary()).needed;
  // Some sonames are those of every major. The one that explains the most is the library's.
  std::multimap<size_t, int, std::greater<>> by_count;
  for (const int major : catalogue_majors()) {
    by_count.emplace(cuda_libraries_among(needed, major).size(), major);
  }
  const auto& [count, major] = *by_count.begin();
  return by_count.count(count) == 1 ? std::optional(major) : std::nullopt;
}

propose::Entries library_keys(const LibraryQuest& quest, const std::optional<fs::path>& file) {
  if (!file) {
    return {{.key = "soname", .value = quest.soname.empty() ? "false" : quote(quest.soname)}};
  }
  const elf::SharedLibrary library = elf::read_shared_library(*file).value_or(elf::SharedLibrary());
  propose::Entries keys = {{.key = "soname", .value = quote(quest.soname)}};
  if (quest.soname.empty()) {
    keys[0].value = quote(library.soname.empty() ? file->filename().string() : library.soname);
    keys[0].evidence = "that file exports the header's functions";
  }

  const fs::path folder = file->parent_path();
  const fs::path place = as_in_manifest(*file, quest.root);
  const auto is_folder = [&](const fs::path& known) {
    return fs::weakly_canonical(known) == fs::weakly_canonical(folder);
  };
  const bool is_in_project = place.is_relative() && *place.begin() != "..";
  if (is_in_project && !matches("*site-packages*", place)) {
    keys.push_back({.key = "bundle", .value = quote(place.string()), .evidence = "it lies in the project"});
  } else if (std::ranges::none_of(quest.known_folders, is_folder)) {
    keys.push_back({.key = "library-dirs", .value = propose::list_of({as_in_manifest(folder, quest.root)})});
  }
  if (const Strings needed = cuda_libraries_among(library.needed, cuda_major_of(*file).value_or(quest.cuda_major));
      !needed.empty()) {
    keys.push_back({.key = "preload", .value = propose::list_of(needed)});
  }
  return keys;
}

} // namespace orchestrate
