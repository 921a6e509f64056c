#pragma once

#include "engine/artifacts.hpp"
#include "engine/graph.hpp"
#include "engine/lookup.hpp"

/// The second half of a key. What a command reads is known only after it has run, so a result is filed under its
/// declared inputs, together with the list of what else it read and the state of those files. It serves again only
/// while that state holds.
namespace orchestrate {

/// What a command turned out to depend on, beyond its declared inputs. The lists are sorted.
struct Reads {
  /// As the command spells them. Each is offered, absolute or under a mount.
  Strings files;
  /// Names that it asked about, whether or not such a file existed.
  Strings tested_names;
  /// What it was seen to look at besides, and did not report.
  std::vector<Lookup> lookups;

  std::string to_field() const;
  static Reads from_field(const Strings& fields);
};

/// The places where a command's searches could have found a file: each of some names in each of some folders.
class SearchScope {
public:
  using Names = std::set<std::string, std::less<>>;

  SearchScope(const Action& action, const Reads& reads);
  /// Whether `observe_reads` notices a new file at that path.
  bool covers(std::string_view path) const;

  Names folders;
  Names names;
};

/// What it takes to look at the files of one graph.
struct Surroundings {
  const Graph& graph;
  Observer& observer;
  const Artifacts& artifacts;
};

/// The present state of those dependencies: each file's content, and which other files of the same names exist
/// where the command searches. A new one among those may shadow a file that was read. Then the lookups' answers.
Ingredients observe_reads(const Surroundings& surroundings, const Action& action, const Reads& reads);

} // namespace orchestrate
