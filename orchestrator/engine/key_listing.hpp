#pragma once

#include "support/text.hpp"

/// Shows which files and folders a stored result rests on.
namespace orchestrate {

class Graph;
struct Execution;

/// A path is real if it has a real place, and else as commands spell it.
struct KeyListing {
  std::string action;
  Strings outputs;
  /// Their content counts.
  Strings files;
  /// It counts whether these exist, as what, and for some where they lead.
  Strings paths;
  /// The names in these count.
  Strings listed_folders;
  /// It counts which of the names exist in each of the folders.
  Strings searched_folders;
  Strings searched_names;
};

/// One for each command that has a result.
std::vector<KeyListing> list_keys(const Graph& graph, const Execution& execution);

} // namespace orchestrate
