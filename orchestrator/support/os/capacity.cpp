// Finds how many processors and how much memory this process may use. In a container the machine's own
// figures are far too high, so its cgroups are read too.

#include "support/os/capacity.hpp"

#include "support/text.hpp"

#include <sched.h>
#include <unistd.h>

#include <cmath>

namespace orchestrate::os {
namespace {

constexpr unsigned memory_per_job_mib = 512;

/// Infinite for "max", -1 and a missing file, which all mean no limit.
double limit_in(const fs::path& file, size_t word = 0) {
  const Strings words = split(read_file(file).value_or(""), " \n");
  return word < words.size() && is_number(words[word]) ? std::stod(words[word]) : HUGE_VAL;
}

/// Each limit is looked for under its name in cgroups version 2, and then in version 1.
void apply_limits(const fs::path& group, Capacity& capacity) {
  const double quota = std::min(limit_in(group / "cpu.max"), limit_in(group / "cpu.cfs_quota_us"));
  const double period = std::min(limit_in(group / "cpu.max", 1), limit_in(group / "cpu.cfs_period_us"));
  const double memory = std::min(limit_in(group / "memory.max"), limit_in(group / "memory.limit_in_bytes"));
  // With no limit the quotient is not a number, which fmin ignores.
  capacity.processors = static_cast<unsigned>(std::fmin(capacity.processors, std::ceil(quota / period)));
  capacity.memory_mib = static_cast<unsigned>(std::fmin(capacity.memory_mib, memory / (1U << 20U)));
}

} // namespace

unsigned Capacity::jobs() const { return std::max(1U, std::min(processors, memory_mib / memory_per_job_mib)); }

Capacity limit_by_cgroups(Capacity whole, const std::string& membership, const fs::path& mount) {
  for (const auto& line : split(membership, "\n")) {
    // A line is `<number>:<controllers>:<path>`. Version 2 names no controllers.
    const size_t first_colon = line.find(':');
    const size_t second_colon = line.find(':', first_colon + 1);
    fs::path group = mount / line.substr(first_colon + 1, second_colon - first_colon - 1);
    apply_limits(group, whole);
    for (const auto& part : split(line.substr(second_colon + 1), "/")) {
      group /= part;
      apply_limits(group, whole);
    }
  }
  return whole;
}

Capacity capacity() {
  cpu_set_t cpus;
  const long processors =
      sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : sysconf(_SC_NPROCESSORS_ONLN);
  const long memory = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  const Capacity machine = {.processors = static_cast<unsigned>(processors),
                            .memory_mib = static_cast<unsigned>(memory >> 20U)};
  return limit_by_cgroups(machine, read_file("/proc/self/cgroup").value_or(""), "/sys/fs/cgroup");
}

} // namespace orchestrate::os
