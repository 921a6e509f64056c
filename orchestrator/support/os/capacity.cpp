#include "support/os/capacity.hpp"

#include "support/text.hpp"

#include <sched.h>
#include <unistd.h>

#include <cmath>

namespace orchestrate::os {
namespace {

constexpr double memory_per_job = 512.0 * 1024 * 1024;

/// Infinite for "max", -1 and a missing file, which all mean no limit.
double limit_in(const fs::path& file, size_t word = 0) {
  const Strings words = split(read_file(file).value_or(""), " \n");
  return word < words.size() && is_number(words[word]) ? std::stod(words[word]) : HUGE_VAL;
}

double jobs_allowed_by(const fs::path& group) {
  const double quota = std::min(limit_in(group / "cpu.max"), limit_in(group / "cpu.cfs_quota_us"));
  const double period = std::min(limit_in(group / "cpu.max", 1), limit_in(group / "cpu.cfs_period_us"));
  const double memory = std::min(limit_in(group / "memory.max"), limit_in(group / "memory.limit_in_bytes"));
  return std::fmin(std::ceil(quota / period), std::floor(memory / memory_per_job));
}

} // namespace

unsigned limit_by_cgroups(unsigned jobs, const std::string& membership, const fs::path& mount) {
  double allowed = jobs;
  for (const auto& line : split(membership, "\n")) {
    const size_t first = line.find(':');
    const size_t second = line.find(':', first + 1);
    fs::path group = mount / line.substr(first + 1, second - first - 1);
    allowed = std::min(allowed, jobs_allowed_by(group));
    for (const auto& part : split(line.substr(second + 1), "/")) {
      allowed = std::min(allowed, jobs_allowed_by(group /= part));
    }
  }
  return static_cast<unsigned>(std::max(1.0, allowed));
}

unsigned default_jobs() {
  cpu_set_t cpus;
  const long processors =
      sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : sysconf(_SC_NPROCESSORS_ONLN);
  const auto memory = static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  const auto jobs = static_cast<unsigned>(std::min(static_cast<double>(processors), memory / memory_per_job));
  return limit_by_cgroups(jobs, read_file("/proc/self/cgroup").value_or(""), "/sys/fs/cgroup");
}

} // namespace orchestrate::os
