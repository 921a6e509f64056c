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

void apply_limits(const fs::path& group, Capacity& capacity) {
  const double quota = std::min(limit_in(group / "cpu.max"), limit_in(group / "cpu.cfs_quota_us"));
  const double period = std::min(limit_in(group / "cpu.max", 1), limit_in(group / "cpu.cfs_period_us"));
  const double memory = std::min(limit_in(group / "memory.max"), limit_in(group / "memory.limit_in_bytes"));
  capacity.processors = static_cast<unsigned>(std::fmin(capacity.processors, std::ceil(quota / period)));
  capacity.memory_mib = static_cast<unsigned>(std::fmin(capacity.memory_mib, memory / (1U << 20U)));
}

} // namespace

unsigned Capacity::jobs() const { return std::max(1U, std::min(processors, memory_mib / memory_per_job_mib)); }

Capacity limit_by_cgroups(Capacity whole, const std::string& membership, const fs::path& mount) {
  for (const auto& line : split(membership, "\n")) {
    const size_t first = line.find(':');
    const size_t second = line.find(':', first + 1);
    fs::path group = mount / line.substr(first + 1, second - first - 1);
    apply_limits(group, whole);
    for (const auto& part : split(line.substr(second + 1), "/")) {
      apply_limits(group /= part, whole);
    }
  }
  return whole;
}

Capacity capacity() {
  cpu_set_t cpus;
  const long processors =
      sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : sysconf(_SC_NPROCESSORS_ONLN);
  const long memory = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  return limit_by_cgroups({static_cast<unsigned>(processors), static_cast<unsigned>(memory >> 20U)},
                          read_file("/proc/self/cgroup").value_or(""), "/sys/fs/cgroup");
}

} // namespace orchestrate::os
