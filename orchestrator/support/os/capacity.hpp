#pragma once

#include "support/os/files.hpp"

/// How much a build may run at once.
namespace orchestrate::os {

struct Capacity {
  unsigned processors = 1;
  unsigned memory_mib = 0;

  /// How many host compilers fit both.
  unsigned jobs() const;
};

/// What this process may use, within its cgroups' limits.
Capacity capacity();

/// Applies the limits of a process's cgroups and of their ancestors. `membership` is the text of
/// /proc/self/cgroup; both cgroup versions are understood.
Capacity limit_by_cgroups(Capacity whole, const std::string& membership, const fs::path& mount);

} // namespace orchestrate::os
