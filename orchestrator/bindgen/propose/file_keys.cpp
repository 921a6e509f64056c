// Guesses where a library's headers and its shared object are, from the usual ways to lay them out.

#include "bindgen/propose/file_keys.hpp"

#include "support/quote.hpp"

#include <fmt/core.h>

namespace orchestrate {
namespace {

/// Relative to `root` if it lies within, and otherwise absolute.
fs::path as_in_manifest(const fs::path& path, const fs::path& root) {
  const fs::path full = path.lexically_normal();
  const fs::path relative = full.lexically_relative(root);
  const bool is_outside = relative.empty() || *relative.begin() == "..";
  return is_outside ? full : relative;
}

/// A header in acme/ that includes <acme/types.h> is meant to be found from the folder above.
bool includes_through_its_folder(const HeaderFile& header) {
  const fs::path folder_name = header.path.parent_path().filename();
  return std::ranges::any_of(header.includes, [&](const fs::path& included) {
    return included.has_parent_path() && *included.begin() == folder_name;
  });
}

} // namespace

std::string propose_header_keys(const HeaderFile& header, const Strings& more_include_dirs, const fs::path& root) {
  const fs::path folder = header.path.parent_path();
  Strings include_dirs = {folder};
  if (includes_through_its_folder(header)) {
    include_dirs.push_back(folder.parent_path());
  }
  append(include_dirs, more_include_dirs);
  Strings quoted;
  for (const auto& include_dir : include_dirs) {
    append_unique(quoted, quote(as_in_manifest(include_dir, root).string()));
  }
  std::string keys =
      fmt::format("headers = [{}]\ninclude-dirs = [{}]\n", quote(header.path.filename().string()), join(quoted, ", "));

  // Under /usr, whatever a header includes is otherwise taken for the system's.
  const std::string own_folder = header.has_own_folder ? header.path.stem() : folder.filename();
  const bool is_shared_folder = matches("include|*-linux-*", own_folder);
  if (header.path.string().starts_with("/usr/") && !is_shared_folder) {
    keys += fmt::format("declared-in = [{}]  # guess\n", quote(own_folder + "/*"));
  }
  return keys;
}

Strings guess_library_stems(const std::string& library, const fs::path& header, const std::string& prefix) {
  constexpr std::string_view lib = "lib";
  const std::string stem = lower(header.stem());
  const std::string without_leading_lib = stem.starts_with(lib) ? stem.substr(lib.size()) : stem;
  const std::string without_trailing_lib = stem.ends_with(lib) ? stem.substr(0, stem.size() - lib.size()) : stem;
  return {library, without_leading_lib, without_trailing_lib, lower(prefix)};
}

Strings guess_library_folders(const fs::path& header, const fs::path& root) {
  Strings folders = {header.parent_path()};
  for (const auto& base : {header.parent_path().parent_path(), root}) {
    append(folders, {base / "lib", base / "lib64", base / "build", base});
  }
  return folders;
}

bool names_shared_library(const std::string& file_name, const std::string& stem) {
  const std::string unversioned = "lib" + stem + ".so";
  return file_name == unversioned || file_name.starts_with(unversioned + ".");
}

std::string propose_library_keys(const std::optional<LibraryFile>& found, const std::string& stem,
                                 const fs::path& root) {
  if (!found) {
    return fmt::format("soname = {}  # guess: no such file was found\n", quote("lib" + stem + ".so"));
  }
  const std::string soname = found->soname.empty() ? found->path.filename().string() : found->soname;
  std::string keys = fmt::format("soname = {}  # guess\n", quote(soname));
  if (const fs::path place = as_in_manifest(found->path, root); place.is_relative()) {
    keys += fmt::format("bundle = {}  # guess\n", quote(place.string()));
  }
  return keys;
}

} // namespace orchestrate
