#pragma once

#include "manifest/monorepo.hpp"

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
  std::string base;
  Strings changed_files;
  /// Each project after its dependencies.
  std::vector<Selection> selections = {};
};

/// Compares the work tree with the commit where its branch left `revision`. It needs no toolkit.
Plan plan_since(const Monorepo& monorepo, const std::string& revision);

} // namespace orchestrate
