// Repeats the search of glibc's dynamic linker, through the observer.

#include "rules/loading.hpp"

#include "engine/observer.hpp"

namespace orchestrate {
namespace {

class LibraryFollower {
public:
  LibraryFollower(Observer& observer, const LibrarySearch& search) : observer_(observer), search_(search) {}

  std::vector<LoadedLibrary> follow(const std::string& file) {
    auto tables = binary::read_shared_library(file);
    if (!tables) {
      return {};
    }
    loaded_.push_back({.name = file, .file = file, .tables = std::move(*tables)});
    for (size_t i = 0; i < loaded_.size(); ++i) {
      if (contains(search_.trusted_sonames, loaded_[i].name)) {
        continue;
      }
      // A copy, since the list grows.
      for (const auto& name : Strings(loaded_[i].tables.needed)) {
        if (!is_loaded(name)) {
          loaded_.push_back(find(name, i));
        }
      }
    }
    return std::move(loaded_);
  }

private:
  bool is_loaded(const std::string& name) const {
    return std::ranges::any_of(
        loaded_, [&](const LoadedLibrary& library) { return library.name == name || library.tables.soname == name; });
  }

  static Strings run_paths_of(const LoadedLibrary& library) {
    const std::string origin = fs::path(library.file).parent_path();
    Strings folders;
    for (const auto& folder : library.tables.run_paths) {
      folders.push_back(replace_all(replace_all(folder, "${ORIGIN}", origin), "$ORIGIN", origin));
    }
    return folders;
  }

  /// The folders that go before the system's cache.
  Strings first_folders(size_t asker) const {
    Strings folders = {search_.bundled_folder};
    const binary::SharedLibrary& tables = loaded_[asker].tables;
    const bool has_own_run_paths = !tables.run_paths.empty() && !tables.passes_on_run_paths;
    for (std::optional<size_t> i = asker; i && !has_own_run_paths; i = loaded_[*i].needed_by) {
      if (loaded_[*i].tables.passes_on_run_paths) {
        append(folders, run_paths_of(loaded_[*i]));
      }
    }
    append(folders, search_.path_variable);
    if (has_own_run_paths) {
      append(folders, run_paths_of(loaded_[asker]));
    }
    return folders;
  }

  /// Each format of the cache holds the libraries' paths as C strings, which is all that is needed of it.
  const Strings& cached_files() {
    if (!cached_files_) {
      cached_files_ = split(observer_.read("/etc/ld.so.cache").value_or(""), {"\0", 1});
    }
    return *cached_files_;
  }

  Strings candidates(const std::string& name, size_t asker) {
    if (name.find('/') != std::string::npos) {
      return {name};
    }
    const std::string ending = "/" + name;
    Strings files;
    for (const auto& folder : first_folders(asker)) {
      files.push_back(folder + ending);
    }
    for (const auto& file : cached_files()) {
      if (file.ends_with(ending)) {
        files.push_back(file);
      }
    }
    for (const auto& folder : search_.last_folders) {
      files.push_back(folder + ending);
    }
    return files;
  }

  std::optional<binary::SharedLibrary> read(const std::string& file, const std::string& name) {
    if (!file.starts_with(search_.site.string() + "/")) {
      // A relative path depends on where the program will run.
      if (!file.starts_with('/') || !observer_.is_file(file)) {
        return std::nullopt;
      }
      if (!contains(search_.trusted_sonames, name)) {
        observer_.digest(file);
      }
    }
    return binary::read_shared_library(file);
  }

  LoadedLibrary find(const std::string& name, size_t asker) {
    for (const auto& file : candidates(name, asker)) {
      if (auto tables = read(file, name); tables && tables->machine == loaded_.front().tables.machine) {
        return {.name = name, .file = file, .tables = std::move(*tables), .needed_by = asker};
      }
    }
    // The linker may have had it under its plain name alone, as with the link-only form of NVIDIA's driver.
    for (const auto& folder : search_.last_folders) {
      const std::string file = folder + "/" + name.substr(0, name.find(".so")) + ".so";
      if (auto tables = read(file, name); tables && tables->soname == name) {
        return {.name = name, .file = file, .tables = std::move(*tables), .needed_by = asker};
      }
    }
    return {.name = name, .needed_by = asker};
  }

  Observer& observer_;
  const LibrarySearch& search_;
  std::vector<LoadedLibrary> loaded_;
  std::optional<Strings> cached_files_;
};

} // namespace

std::vector<LoadedLibrary> follow_libraries(Observer& observer, const LibrarySearch& search, const std::string& file) {
  return LibraryFollower(observer, search).follow(file);
}

} // namespace orchestrate
