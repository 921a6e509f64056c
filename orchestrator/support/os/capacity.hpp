#pragma once

#include "support/os/files.hpp"

namespace orchestrate::os {

/// How many compilers fit this process's CPUs, its memory, and the cgroup limits on both.
unsigned default_jobs();

/// The jobs that the limits of a process's cgroups and of their ancestors allow, at most `jobs`.
/// `membership` is the text of /proc/self/cgroup; both cgroup versions are understood.
unsigned limit_by_cgroups(unsigned jobs, const std::string& membership, const fs::path& mount);

} // namespace orchestrate::os
