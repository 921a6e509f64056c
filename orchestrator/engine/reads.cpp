// Describes the present state of what a command read, and of what could shadow it.

#include "engine/reads.hpp"

#include "engine/field_reader.hpp"

namespace orchestrate {
namespace {

using NameSet = SearchScope::Names;

/// What fs::path would give, which is too slow for the thousands of paths of each action.
std::string path_in(const std::string& folder, const std::string& name) {
  return folder.empty() || folder.ends_with('/') ? folder + name : folder + "/" + name;
}

std::string folder_of(const std::string& file) {
  const size_t slash = file.rfind('/');
  return slash == std::string::npos ? "" : file.substr(0, std::max<size_t>(slash, 1));
}

/// Adds the names under which a search could have found a file.
void add_search_names(const std::string& file, const Strings& search_dirs, NameSet& names) {
  const std::string base = file.substr(file.rfind('/') + 1);
  names.insert(base);
  // For one -l option, a linker takes either kind of library.
  if (base.ends_with(".a")) {
    names.insert(base.substr(0, base.size() - 1) + "so");
  }
  if (base.ends_with(".so")) {
    names.insert(base.substr(0, base.size() - 2) + "a");
  }
  for (const auto& folder : search_dirs) {
    if (file.size() > folder.size() && file.starts_with(folder) && file[folder.size()] == '/') {
      names.insert(file.substr(folder.size() + 1));
    }
  }
}

Digest present_content(const Surroundings& surroundings, const Action& action, const std::string& file) {
  if (const auto offered = action.offered.find(file); offered != action.offered.end()) {
    return surroundings.artifacts.find(offered->second).digest;
  }
  if (const auto real = surroundings.graph.locate(file)) {
    return surroundings.observer.digest(*real);
  }
  // It was offered when the record was made, and is no longer.
  return {};
}

/// Those of `names` that exist below a real folder. It asks for listings, which are cheaper to check again than
/// each absent file.
Strings names_present_in(Observer& observer, const std::string& folder, const NameSet& names) {
  Strings present;
  const Strings& entries = observer.list(folder);
  // Most folders of a search path do not exist.
  const auto upwards = names.lower_bound("../");
  if (entries.empty() && (upwards == names.end() || !upwards->starts_with("../"))) {
    return present;
  }
  for (const auto& name : names) {
    const std::string_view first_part = std::string_view(name).substr(0, name.find('/'));
    if (first_part != ".." && !std::binary_search(entries.begin(), entries.end(), first_part, std::less<>())) {
      continue;
    }
    const size_t slash = name.rfind('/');
    if (slash == std::string::npos ||
        std::ranges::binary_search(observer.list(path_in(folder, name.substr(0, slash))), name.substr(slash + 1))) {
      present.push_back(name);
    }
  }
  return present;
}

/// The same for a folder of the scratch folder itself.
Strings names_offered_in(const Action& action, const std::string& folder, const NameSet& names) {
  Strings present;
  for (const auto& name : names) {
    if (!action.offered.empty() && action.offered.contains(path_in(folder, name))) {
      present.push_back(name);
    }
  }
  return present;
}

} // namespace

std::string Reads::to_field() const {
  Strings asked;
  for (const Lookup& lookup : lookups) {
    asked.push_back(std::string{static_cast<char>(lookup.kind), static_cast<char>(lookup.place)} + lookup.path);
  }
  return encode_record({encode_record(files), encode_record(tested_names), encode_record(asked)});
}

Reads Reads::from_field(const Strings& fields) {
  FieldReader reader(fields);
  Reads reads = {.files = reader.list(), .tested_names = reader.list()};
  for (const std::string& asked : reader.list()) {
    reads.lookups.push_back({.kind = static_cast<Lookup::Kind>(asked.at(0)),
                             .place = static_cast<Lookup::Place>(asked.at(1)),
                             .path = asked.substr(2)});
  }
  return reads;
}

SearchScope::SearchScope(const Action& action, const Reads& reads)
    : names(reads.tested_names.begin(), reads.tested_names.end()) {
  const Strings& search_dirs = action.command()->search_dirs;
  folders.insert(search_dirs.begin(), search_dirs.end());
  // A quoted include is first looked for beside the file that has it, so those folders are searched too.
  for (const auto& file : reads.files) {
    add_search_names(file, search_dirs, names);
    folders.insert(folder_of(file));
  }
  for (const Input& input : action.inputs) {
    folders.insert(folder_of(input.text()));
  }
}

bool SearchScope::covers(std::string_view path) const {
  for (size_t slash = path.find('/', 1); slash != std::string_view::npos; slash = path.find('/', slash + 1)) {
    const bool is_searched = folders.contains(path.substr(0, slash)) || folders.contains(path.substr(0, slash + 1));
    if (is_searched && names.contains(path.substr(slash + 1))) {
      return true;
    }
  }
  return false;
}

Ingredients observe_reads(const Surroundings& surroundings, const Action& action, const Reads& reads) {
  if (!action.command()) {
    return {};
  }
  Ingredients state;
  NameSet known_files(reads.files.begin(), reads.files.end());
  for (const auto& file : reads.files) {
    state.push_back(
        {.kind = Ingredient::Kind::file, .name = file, .value = present_content(surroundings, action, file)});
  }
  for (const Input& input : action.inputs) {
    known_files.insert(input.text());
  }

  const SearchScope scope(action, reads);
  const NameSet& names = scope.names;
  for (const auto& folder : scope.folders) {
    const auto real = surroundings.graph.locate(folder);
    const Strings present =
        real ? names_present_in(surroundings.observer, *real, names) : names_offered_in(action, folder, names);
    for (const auto& name : present) {
      if (std::string path = path_in(folder, name); !known_files.contains(path)) {
        state.push_back({.kind = Ingredient::Kind::same_named_file, .name = std::move(path), .value = "present"});
      }
    }
  }
  for (const Lookup& lookup : reads.lookups) {
    state.push_back(answer_lookup(surroundings, action, lookup));
  }
  return state;
}

} // namespace orchestrate
