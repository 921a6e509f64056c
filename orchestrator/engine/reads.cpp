#include "engine/reads.hpp"

#include <set>

namespace orchestrate {
namespace {

/// The names under which a search could have found a file.
void add_names(const std::string& file, const Strings& search_dirs, std::set<std::string>& names) {
  const std::string base = file.substr(file.rfind('/') + 1);
  names.insert(base);
  // The linker prefers a shared library to an archive.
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

} // namespace

Strings parse_linker_trace(std::string_view text) {
  Strings files;
  for (std::string line : split(text, "\n")) {
    // Old linkers print "-lc (/lib/libc.so)" and "(libx.a)y.o", newer ones "libx.a(y.o)".
    if (line.starts_with('(') || (line.starts_with("-l") && line.ends_with(')'))) {
      const size_t open = line.find('(') + 1;
      line = line.substr(open, line.rfind(')') - open);
    } else if (const size_t member = line.find(".a("); member != std::string::npos && line.ends_with(')')) {
      line.resize(member + 2);
    }
    append_unique(files, line);
  }
  std::erase(files, "");
  return files;
}

Strings find_include_tests(std::string_view source) {
  constexpr std::string_view keyword = "__has_include";
  Strings names;
  for (size_t at = source.find(keyword); at != std::string_view::npos; at = source.find(keyword, at + 1)) {
    const size_t open = source.find_first_not_of("_next \t(", at + keyword.size());
    if (open != std::string_view::npos && (source[open] == '<' || source[open] == '"')) {
      append_unique(names, std::string(source.substr(open + 1, source.find_first_of(">\"\n", open + 1) - open - 1)));
    }
  }
  return names;
}

Ingredients observe_reads(Observer& observer, const Graph& graph, const Action& action, const Reads& reads,
                          const ArtifactFinder& find) {
  Ingredients state;
  std::set<std::string> names(reads.tested_names.begin(), reads.tested_names.end());
  std::set<std::string> folders(action.search_dirs.begin(), action.search_dirs.end());
  const std::set<std::string> was_read(reads.files.begin(), reads.files.end());
  for (const auto& file : reads.files) {
    const auto offered = action.offered.find(file);
    const std::string real = graph.real_path(file);
    state.push_back({std::string(file_label) + file, offered != action.offered.end() ? find(offered->second).digest
                                                     : real.starts_with('/')         ? observer.digest(real)
                                                                                     : ""});
    add_names(file, action.search_dirs, names);
    // A quoted include is first looked for beside the file that has it.
    folders.insert(fs::path(file).parent_path());
  }
  for (const auto& input : action.inputs) {
    folders.insert(fs::path(input).parent_path());
  }

  for (const auto& folder : folders) {
    const std::string real = graph.real_path(folder);
    if (!real.starts_with('/')) {
      for (const auto& name : names) {
        if (const std::string path = fs::path(folder) / name;
            action.offered.contains(path) && !was_read.contains(path)) {
          state.push_back({std::string(rival_label) + path, "present"});
        }
      }
      continue;
    }
    const Strings& entries = observer.list(real);
    for (const auto& name : names) {
      const std::string_view first = std::string_view(name).substr(0, name.find('/'));
      if (first != ".." && !std::ranges::binary_search(entries, first, std::less<>())) {
        continue;
      }
      // Listings are cheaper to check again than each absent file.
      const fs::path candidate = fs::path(real) / name;
      const std::string path = fs::path(folder) / name;
      if (std::ranges::binary_search(observer.list(candidate.parent_path()), candidate.filename().string()) &&
          !was_read.contains(path) && !contains(action.inputs, path)) {
        state.push_back({std::string(rival_label) + path, "present"});
      }
    }
  }
  return state;
}

} // namespace orchestrate
