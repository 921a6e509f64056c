#pragma once

#include "manifest/monorepo.hpp"

/// What `plan` makes: which lines of which projects a change makes it necessary to build and test.
/// Where it is unsure it selects, and its reason starts with "unsure".
namespace orchestrate {

/// One line of one project that a change bears on. It is always to be tested.
struct Selection {
  std::string project;
  int major = 0;
  /// What must be built, each with the reasons. Empty when only tests changed.
  std::map<std::string, Strings> targets = {};
  Strings test_reasons = {};
};

struct Plan {
  /// The commit that was compared with.
  std::string base;
  /// Relative to the top of the repository.
  Strings changed_files;
  /// Each project after its dependencies.
  std::vector<Selection> selections = {};
};

/// Compares the work tree with the commit where its branch left `revision`. It needs no toolkit.
/// Only lines among `majors` are selected.
Plan plan_since(const Monorepo& monorepo, const std::string& revision, const std::vector<int>& majors);

} // namespace orchestrate
