// Finds the keys that lead to a header, to the headers that it needs, and to those that it is an umbrella for.

#include "scaffold/header_place.hpp"

#include "rules/mentions.hpp"
#include "support/quote.hpp"

namespace orchestrate {
namespace {

/// Patterns for names that headers often use without including what defines them.
constexpr std::pair<const char*, const char*> well_known_names[] = {
    {"u*int*_t|int*_t|U*INT*_MAX|INT*_M??|SIZE_MAX", "stdint.h"},
    {"FILE", "stdio.h"},
    {"va_list", "stdarg.h"},
    {"ssize_t|off_t|pid_t|mode_t|uid_t|gid_t", "sys/types.h"},
    {"time_t|timespec", "time.h"},
    {"PATH_MAX|CHAR_BIT|*LONG_M??", "limits.h"},
    {"__half*|half|half2", "cuda_fp16.h"},
    {"__nv_bfloat16*", "cuda_bf16.h"},
    {"cu*Complex", "cuComplex.h"},
    {"cudaDataType*|libraryPropertyType*", "library_types.h"},
    {"cuda[A-Z]*|dim3|float[234]|double[234]|__host__|CUDARTAPI", "cuda_runtime_api.h"},
    {"CU[a-z]*|CUDAAPI|cuuint*_t", "cuda.h"},
    {"cublas*_t", "cublas_v2.h"},
    {"cusparse*_t", "cusparse.h"},
    {"nccl*_t", "nccl.h"},
};

bool is_within(const fs::path& path, const fs::path& folder) {
  const fs::path relative = path.lexically_relative(folder);
  return !relative.empty() && *relative.begin() != "..";
}

bool is_among(const fs::path& folder, const Strings& folders) {
  return std::ranges::any_of(
      folders, [&](const fs::path& other) { return fs::weakly_canonical(other) == fs::weakly_canonical(folder); });
}

std::set<std::string> includes_of(const fs::path& file) {
  return find_mentions(os::read_file(file).value_or(""), Syntax::c).files;
}

/// The first name in single quotes on the first line of an error that speaks of something missing, or "".
std::string missing_name_in(const std::string& errors) {
  for (const auto& line : split(errors, "\n")) {
    if (matches("*error: unknown type name '*|*error: use of undeclared identifier '*|*error: *incomplete type '*",
                line)) {
      const Strings words = split(split(line.substr(line.find("error: ")), "'").at(1), " *[]");
      return words.back();
    }
  }
  return "";
}

/// The header that an `#error` asks for, as in "include base.h first", or "".
std::string header_asked_for(const std::string& errors, const std::string& own_name) {
  for (const auto& line : split(errors, "\n")) {
    const size_t start = line.find(": error: ");
    for (const auto& word : start == std::string::npos ? Strings() : split(line.substr(start), " \"'<>`,;:!()")) {
      const std::string name = word.ends_with('.') ? word.substr(0, word.size() - 1) : word;
      if (name.ends_with(".h") && name != own_name && !line.ends_with("file not found")) {
        return name;
      }
    }
  }
  return "";
}

} // namespace

std::string as_in_manifest(const fs::path& path, const fs::path& root) {
  // A link may be all that tells the two apart.
  const fs::path plain = path.lexically_normal();
  if (is_within(plain, root)) {
    return plain.lexically_relative(root);
  }
  const fs::path real = fs::weakly_canonical(plain);
  const fs::path real_root = fs::weakly_canonical(root);
  const auto top_of = [](const fs::path& whole) { return *whole.relative_path().begin(); };
  const bool is_near = real.has_relative_path() && real_root.has_relative_path() && top_of(real) == top_of(real_root);
  return is_near ? real.lexically_relative(real_root) : plain;
}

HeaderPlace::HeaderPlace(const fs::path& header, Surroundings surroundings)
    : header_(header), surroundings_(std::move(surroundings)) {
  fs::path folder = header.parent_path();
  std::string name = header.filename();
  // A toolkit's folder is searched already, and so a header below it is named by its path from there.
  for (fs::path above = folder; above.has_relative_path() && !is_within(header, surroundings_.root);
       above = above.parent_path()) {
    if (is_among(above, surroundings_.toolkit_dirs)) {
      is_in_toolkit_ = true;
      name = header.lexically_relative(above);
      folder = above;
      break;
    }
  }
  headers_ = {name};
  include_dirs_ = {folder};
  // A header in acme/ that includes <acme/types.h> is meant to be found from the folder above.
  for (const fs::path included : includes_of(header)) {
    if (!is_in_toolkit_ && included.has_parent_path() && *included.begin() == folder.filename()) {
      append_unique(include_dirs_, folder.parent_path());
    }
  }
  append(include_dirs_, surroundings_.more_include_dirs);
  shares_its_folder_ = is_in_toolkit_ || is_among(folder, surroundings_.system_dirs) ||
                       fs::exists(folder / "cuda_runtime_api.h") || fs::exists(folder / "../conda-meta");
}

Strings HeaderPlace::included_files() const {
  Strings names = headers_;
  std::vector<fs::path> files;
  for (const auto& name : names) {
    files.push_back(fs::path(include_dirs_.front()) / name);
  }
  // It grows as the files are read.
  for (size_t i = 0; i < files.size(); ++i) {
    Strings folders = {files[i].parent_path()};
    append(folders, include_dirs_);
    for (const auto& included : includes_of(files[i])) {
      const auto holds_it = [&](const fs::path& folder) { return fs::is_regular_file(folder / included); };
      const auto folder = std::ranges::find_if(folders, holds_it);
      const fs::path file = folder == folders.end() ? "" : (fs::path(*folder) / included).lexically_normal();
      if (!file.empty() && is_within(file, include_dirs_.front()) && !contains(files, file)) {
        files.push_back(file);
        names.push_back(file.lexically_relative(include_dirs_.front()));
      }
    }
  }
  return names;
}

Strings HeaderPlace::declaring_files() const {
  Strings files = included_files();
  std::erase_if(files, [&](const std::string& file) { return contains(headers_, file); });
  if (shares_its_folder_) {
    // cupti.h is an umbrella for cupti_activity.h, and not for cuda.h.
    const Strings words = split(lower(header_.stem()), "_-.");
    const std::string own_start = words.empty() ? "" : words.front();
    std::erase_if(files, [&](const std::string& file) {
      return !lower(file).starts_with(own_start) && !lower(fs::path(file).filename()).starts_with(own_start);
    });
  }
  std::ranges::sort(files);
  return files;
}

propose::Entries HeaderPlace::keys() const {
  const std::string evidence = reasons_.empty() ? "" : "the header needs " + join(reasons_, ", ");
  propose::Entries keys = {
      {.key = "headers", .value = propose::list_of(headers_), .evidence = headers_.size() > 1 ? evidence : ""}};
  if (!include_first_.empty()) {
    keys.push_back({.key = "include-first", .value = propose::list_of(include_first_), .evidence = evidence});
  }
  Strings folders;
  for (const auto& folder : include_dirs_) {
    if (!(is_in_toolkit_ && folder == include_dirs_.front()) && !is_among(folder, surroundings_.system_dirs)) {
      append_unique(folders, as_in_manifest(folder, surroundings_.root));
    }
  }
  if (!folders.empty()) {
    keys.push_back({.key = "include-dirs", .value = propose::list_of(folders)});
  }
  if (is_in_toolkit_) {
    keys.push_back({.key = "toolkit-headers", .value = propose::list_of(headers_)});
  }

  // Without the key, all that is included from the project, or from a folder that is not the system's, is bound.
  const Strings files = declaring_files();
  if (!files.empty() && (shares_its_folder_ || header_.string().starts_with("/usr/"))) {
    keys.push_back({.key = "declared-in",
                    .value = propose::list_of(files),
                    .evidence = shares_its_folder_ ? "the header includes these, and they are named like it"
                                                   : "the header includes these from its own folder"});
  } else if (shares_its_folder_ && !folders.empty()) {
    keys.push_back({.key = "declared-in", .value = propose::list_of(headers_)});
  }
  return keys;
}

void HeaderPlace::include_first(const std::string& name) { append_unique(include_first_, name); }

std::string HeaderPlace::sibling_that_defines(const std::string& name) const {
  const std::string pattern = "*typedef*[!_a-zA-Z0-9]" + name + "[ ;)[]*|*} " + name + ";*|*}" + name + ";*|*define " +
                              name + "|*define " + name + "[ (\t]*|struct " + name + " {*";
  const Strings included = included_files();
  std::set<fs::path> siblings;
  for (const auto& entry : fs::directory_iterator(header_.parent_path())) {
    if (entry.path().extension() == ".h" && entry.is_regular_file() &&
        !contains(included, entry.path().filename().string())) {
      siblings.insert(entry.path());
    }
  }
  for (const fs::path& sibling : siblings) {
    const std::string text = os::read_file(sibling).value_or("");
    const auto defines_it = [&](const std::string& line) {
      return line.find(name) != std::string::npos && matches(pattern, line);
    };
    if (text.find(name) != std::string::npos && std::ranges::any_of(split(text, "\r\n"), defines_it)) {
      return sibling.lexically_relative(include_dirs_.front());
    }
  }
  return "";
}

bool HeaderPlace::include_what_is_missing(const std::string& errors) {
  const std::string name = missing_name_in(errors);
  std::string header = header_asked_for(errors, header_.filename());
  const std::string reason = header.empty() ? name : header;
  if (header.empty() && is_identifier(name)) {
    const auto* const known =
        std::ranges::find_if(well_known_names, [&](const auto& entry) { return matches(entry.first, name); });
    header = known != std::end(well_known_names) && shares_its_folder_ ? "" : sibling_that_defines(name);
    if (header.empty() && known != std::end(well_known_names)) {
      header = known->second;
    }
  }
  if (header.empty() || contains(headers_, header) || contains(include_first_, header)) {
    return false;
  }
  // One from the library's own folder declares part of the library. What it needs in turn goes before it.
  const bool is_own = !shares_its_folder_ && fs::exists(fs::path(include_dirs_.front()) / header);
  if (is_own) {
    headers_.insert(headers_.begin(), header);
  } else {
    include_first_.push_back(header);
  }
  reasons_.push_back(reason);
  return true;
}

} // namespace orchestrate
