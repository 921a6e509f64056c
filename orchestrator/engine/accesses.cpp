// Decides for each access whether it bears on the result, and under which name it is keyed.

#include "engine/accesses.hpp"

#include <span>
#include <unordered_set>

namespace orchestrate {
namespace {

using os::AccessKind;
using os::Found;

/// The rest of `path` if it is `folder` or lies below it.
std::optional<std::string> path_below(const std::string& path, const std::string& folder) {
  if (!path.starts_with(folder) || (path.size() > folder.size() && path[folder.size()] != '/')) {
    return std::nullopt;
  }
  return path.substr(std::min(folder.size() + 1, path.size()));
}

/// Without "." and doubled or final slashes. ".." stays, since what it means depends on links.
std::string tidy(const std::string& path) {
  if (path.find("/.") == std::string::npos && path.find("//") == std::string::npos && !path.ends_with('/')) {
    return path;
  }
  Strings parts = split(path, "/");
  std::erase(parts, ".");
  return (path.starts_with('/') ? "/" : "") + join(parts, "/");
}

/// The kernel's files describe the moment, and Python's caches follow from sources that are keyed.
bool is_no_input(const std::string& path) {
  return path_below(path, "/proc") || path_below(path, "/sys") || path_below(path, "/dev") ||
         path.find(fmt::format("/{}", Observer::ignored_folder)) != std::string::npos;
}

class AccessSorter {
public:
  AccessSorter(const Surroundings& surroundings, const Action& action, const fs::path& folder, const Reads& reported)
      : graph_(surroundings.graph), disk_(surroundings.observer.disk()), action_(action),
        folder_(fs::canonical(folder)), scope_(action, reported) {
    for (const auto& file : reported.files) {
      keyed_files_.insert(tidy(file));
    }
    for (const Input& input : action.inputs) {
      keyed_files_.insert(tidy(input.text()));
    }
    for (const Ingredient& ingredient : action.ingredients) {
      if (ingredient.kind == Ingredient::Kind::program) {
        keyed_programs_.insert(disk_.status(ingredient.program_path).signature);
      }
    }
  }

  SortedAccesses sort(std::span<const os::Access> accesses) {
    find_unwatched_programs(accesses);
    const auto is_mark = [&](const os::Access& access) { return access.path == folder_ + "/" + Command::start_mark; };
    if (const auto mark = std::ranges::find_if(accesses, is_mark); mark != accesses.end()) {
      accesses = {mark + 1, accesses.end()};
    }
    for (const os::Access& access : accesses) {
      if (access.kind == AccessKind::written && access.found == Found::yes) {
        written_.insert(spelled(access.path));
      }
    }
    std::unordered_set<std::string> seen;
    for (const os::Access& access : accesses) {
      const std::string entry =
          std::string{static_cast<char>(access.kind), static_cast<char>(access.found)} + access.path;
      if (access.kind != AccessKind::written && seen.insert(entry).second) {
        add(access);
      }
    }
    if (!search_path().empty()) {
      // An entry of the path may itself be a file, such as an archive of modules.
      sorted_.lookups.insert({.kind = Lookup::Kind::content, .place = Lookup::Place::search_path});
    }
    return std::move(sorted_);
  }

private:
  const Strings& search_path() const { return action_.command()->search_path; }

  void find_unwatched_programs(std::span<const os::Access> accesses) {
    std::set<std::string> started;
    for (const os::Access& access : accesses) {
      if (access.kind == AccessKind::started) {
        started.insert(access.path);
      }
    }
    for (const os::Access& access : accesses) {
      if (access.kind != AccessKind::executed || started.contains(access.path) ||
          disk_.status(access.path).kind != os::FileKind::executable) {
        continue;
      }
      // Python's find_library runs it to print this one file, as in every import of torch.
      if (access.path.ends_with("/sbin/ldconfig")) {
        sorted_.lookups.insert({.kind = Lookup::Kind::content, .path = "/etc/ld.so.cache"});
      } else {
        append_unique(sorted_.unwatched_programs, access.path);
      }
    }
    if (started.empty()) {
      append_unique(sorted_.unwatched_programs, action_.command()->argv.front());
    }
  }

  /// As commands spell it: relative if it is in the scratch folder, and there with ".." only below a mount.
  std::string spelled(const std::string& path) const {
    std::string absolute = tidy(path);
    auto relative = path_below(absolute, folder_);
    if (!relative) {
      relative = path_below(absolute, Command::working_folder);
    }
    if (!relative) {
      return absolute;
    }
    if (graph_.locate(*relative) || relative->find("..") == std::string::npos) {
      return *relative;
    }
    const std::string plain = tidy((fs::path(folder_) / *relative).lexically_normal());
    return path_below(plain, folder_).value_or(plain);
  }

  /// Whether the command made it, or the folder that it is in.
  bool is_own_work(const std::string& path) const {
    for (size_t slash = path.find('/', 1); slash != std::string::npos; slash = path.find('/', slash + 1)) {
      if (written_.contains(std::string_view(path).substr(0, slash))) {
        return true;
      }
    }
    return written_.contains(path);
  }

  /// The way to the scratch folder, and its neighbours, differ in each run and decide nothing.
  bool is_around_scratch(const std::string& path) const {
    return path.empty() || path_below(folder_, path) || path_below(path, folder_.substr(0, folder_.rfind('/')));
  }

  static Lookup::Kind question_of(const os::Access& access, os::FileKind kind) {
    if (access.kind == AccessKind::listed) {
      return Lookup::Kind::listing;
    }
    if (access.kind == AccessKind::probed || kind == os::FileKind::missing) {
      return Lookup::Kind::presence;
    }
    if (kind == os::FileKind::directory) {
      return access.kind == AccessKind::resolved ? Lookup::Kind::target : Lookup::Kind::presence;
    }
    // A file that was resolved counts as read, since the program goes on to read it by the name that it got.
    return Lookup::Kind::content;
  }

  void add(const os::Access& access) {
    const std::string path = spelled(access.path);
    if (keyed_files_.contains(path) || is_no_input(path) || is_around_scratch(path) || is_own_work(path)) {
      return;
    }
    // All that a confined command finds in its scratch folder is an input.
    if (action_.command()->is_confined && !path.starts_with('/')) {
      return;
    }
    // A program that resolves a folder of the search path asks about each one above it, which only shows where it lies.
    const auto lies_below = [&](const std::string& folder) { return folder != path && path_below(folder, path); };
    if (access.kind != AccessKind::listed && std::ranges::any_of(search_path(), lies_below)) {
      return;
    }
    // nvcc lists the folder of temporary files, to remove its own.
    if (access.kind == AccessKind::listed && path == temporary_folder_) {
      return;
    }
    const auto real = graph_.locate(path);
    // Where there is a name that leads nowhere, such as a broken link, the scope would not notice it being mended.
    if (access.found == Found::no && scope_.covers(path) && (!real || disk_.link_status(*real).signature.empty())) {
      return;
    }
    if (!real) {
      const auto kind = action_.offered.contains(path) ? os::FileKind::file : os::FileKind::missing;
      sorted_.lookups.insert({.kind = question_of(access, kind), .path = path});
      return;
    }
    const os::FileStatus status = disk_.status(*real);
    // A keyed program counts by its content, wherever it lies.
    if (os::is_file(status.kind) && keyed_programs_.contains(status.signature)) {
      return;
    }
    const Lookup::Kind question = question_of(access, status.kind);
    sorted_.sightings.insert({.kind = question, .found = access.found, .real = *real});
    const bool is_on_search_path = add_on_search_path(question, *real);
    if (!path.starts_with('/')) {
      sorted_.lookups.insert({.kind = question, .path = path});
    } else if (is_on_search_path) {
      return;
    } else if (status.kind == os::FileKind::missing) {
      add_absolute(Lookup::Kind::presence, outermost_missing(path));
    } else {
      add_absolute(question, path);
    }
  }

  bool add_on_search_path(Lookup::Kind question, const std::string& real) {
    // The innermost folder, since one may lie within another.
    std::optional<std::string> rest;
    for (const auto& folder : search_path()) {
      if (auto below = path_below(real, folder); below && (!rest || below->size() < rest->size())) {
        rest = std::move(below);
      }
    }
    // That the folders themselves exist says nothing, and would tie the key to their number.
    if (rest && (!rest->empty() || question == Lookup::Kind::listing)) {
      sorted_.lookups.insert({.kind = question, .place = Lookup::Place::search_path, .path = *rest});
    }
    return rest.has_value();
  }

  /// A program may have come to a path under a mount by following the mount's link, and would then come to another
  /// place in another checkout. Or it may have been given that very path. So both are keyed.
  void add_absolute(Lookup::Kind question, const std::string& path) {
    for (const auto& [name, folder] : graph_.mounts()) {
      if (const auto below = path_below(path, folder)) {
        const std::string mounted = tidy(name + "/" + *below);
        if (keyed_files_.contains(mounted)) {
          return;
        }
        sorted_.lookups.insert({.kind = question, .path = mounted});
      }
    }
    sorted_.lookups.insert({.kind = question, .path = path});
  }

  /// Compilers and the loader try many paths below a few folders that are not there, and those are cheaper to check.
  std::string outermost_missing(std::string path) const {
    for (size_t slash = path.rfind('/'); slash > 0; slash = path.rfind('/')) {
      if (!disk_.link_status(path.substr(0, slash)).signature.empty()) {
        break;
      }
      path.resize(slash);
    }
    return path;
  }

  const Graph& graph_;
  Disk& disk_;
  const Action& action_;
  /// With its links resolved, as processes see their working folder.
  const std::string folder_;
  const std::string temporary_folder_ = os::variable("TMPDIR").empty() ? "/tmp" : tidy(os::variable("TMPDIR"));
  const SearchScope scope_;
  std::unordered_set<std::string> keyed_files_;
  /// By the signatures of their files.
  std::set<std::string> keyed_programs_;
  std::set<std::string, std::less<>> written_;
  SortedAccesses sorted_;
};

} // namespace

SortedAccesses sort_accesses(const Surroundings& surroundings, const Action& action, const fs::path& folder,
                             const Reads& reported, const std::vector<os::Access>& accesses) {
  return AccessSorter(surroundings, action, folder, reported).sort(accesses);
}

} // namespace orchestrate
