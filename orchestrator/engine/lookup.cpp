// Answers a lookup: from the disk, or from the graph where it concerns the scratch folder.

#include "engine/lookup.hpp"

#include "engine/reads.hpp"

namespace orchestrate {
namespace {

/// Every answer is empty where there is nothing.
std::string presence_of(os::FileKind kind) {
  switch (kind) {
  case os::FileKind::missing: break;
  case os::FileKind::file: return "a file";
  case os::FileKind::executable: return "a program";
  case os::FileKind::directory: return "a folder";
  }
  return "";
}

Digest digest_of_listing(Strings names, const Command& command) {
  std::erase_if(names, [&](const std::string& name) { return !matches(command.sought_names, name); });
  return names.empty() ? Digest() : digest_of_fields(names);
}

/// A target is told from `base`, so that it reads the same wherever that lies.
std::string answer_on_disk(Observer& observer, const Command& command, Lookup::Kind kind, const std::string& path,
                           const std::string& base) {
  switch (kind) {
  case Lookup::Kind::content: return observer.digest(path);
  case Lookup::Kind::presence: return presence_of(observer.kind(path));
  case Lookup::Kind::listing: return digest_of_listing(observer.list(path), command);
  case Lookup::Kind::target: break;
  }
  return fs::path(observer.real_path(path)).lexically_relative(observer.real_path(base));
}

std::string first_part(const std::string& path) { return path.substr(0, path.find('/')); }

/// Whether each part of a path is a name in the folder before it. A few listings are cheaper to check again than
/// hundreds of absent files.
bool is_listed_below(Observer& observer, std::string folder, const std::string& path) {
  for (const auto& part : split(path, "/")) {
    if (part != ".." && !std::ranges::binary_search(observer.list(folder), part)) {
      return false;
    }
    folder += "/" + part;
  }
  return true;
}

/// The answers of those folders that have anything by that name, in their order.
std::string answer_on_search_path(Observer& observer, const Command& command, const Lookup& lookup) {
  Strings answers;
  for (const auto& folder : command.search_path) {
    if (is_listed_below(observer, folder, lookup.path)) {
      const std::string path = lookup.path.empty() ? folder : folder + "/" + lookup.path;
      answers.push_back(answer_on_disk(observer, command, lookup.kind, path, folder));
    }
  }
  std::erase(answers, "");
  if (answers.size() > 1 && is_digest(answers.front())) {
    return digest_of_fields(answers);
  }
  return join(answers, ", then ");
}

/// The rest of a scratch folder follows from the action's inputs and outputs, which are in the key already.
std::string answer_among_offered(const Surroundings& surroundings, const Action& action, const Lookup& lookup) {
  if (const auto file = action.offered.find(lookup.path); file != action.offered.end()) {
    return lookup.kind == Lookup::Kind::presence ? presence_of(os::FileKind::file)
                                                 : surroundings.artifacts.find(file->second).digest;
  }
  const std::string prefix = lookup.path + "/";
  Strings names;
  for (auto below = action.offered.lower_bound(prefix); below != action.offered.end(); ++below) {
    if (!below->first.starts_with(prefix)) {
      break;
    }
    if (lookup.kind != Lookup::Kind::listing) {
      return presence_of(os::FileKind::directory);
    }
    if (std::string name = first_part(below->first.substr(prefix.size())); names.empty() || names.back() != name) {
      names.push_back(std::move(name));
    }
  }
  return digest_of_listing(std::move(names), *action.command());
}

Ingredient::Kind ingredient_kind(Lookup::Kind kind) {
  switch (kind) {
  case Lookup::Kind::content: break;
  case Lookup::Kind::presence: return Ingredient::Kind::presence;
  case Lookup::Kind::target: return Ingredient::Kind::link_target;
  case Lookup::Kind::listing: return Ingredient::Kind::listing;
  }
  return Ingredient::Kind::file;
}

} // namespace

Ingredient answer_lookup(const Surroundings& surroundings, const Action& action, const Lookup& lookup) {
  const Graph& graph = surroundings.graph;
  Ingredient answer = {.kind = ingredient_kind(lookup.kind), .name = lookup.path};
  if (lookup.place == Lookup::Place::search_path) {
    answer.name = "<search path>/" + lookup.path;
    answer.value = answer_on_search_path(surroundings.observer, *action.command(), lookup);
  } else if (const auto real = graph.locate(lookup.path)) {
    const std::string base = graph.locate(first_part(lookup.path)).value_or("/");
    answer.value = answer_on_disk(surroundings.observer, *action.command(), lookup.kind, *real, base);
    // An empty folder to search is as good as none. Git, for one, makes and removes such folders unasked.
    if (answer.value == presence_of(os::FileKind::directory) && contains(action.command()->search_dirs, lookup.path) &&
        surroundings.observer.list(*real).empty()) {
      answer.value.clear();
    }
  } else {
    answer.value = answer_among_offered(surroundings, action, lookup);
  }
  return answer;
}

} // namespace orchestrate
