#pragma once

#include <chrono>
#include <string>
#include <vector>

namespace orchestrate {

struct Execution;

/// A timeline of a build, in the Trace Event format, which Perfetto and chrome://tracing open.
class Trace {
public:
  using Clock = std::chrono::steady_clock;

  /// Work of the tool's own, from `start` until now.
  void add_own_work(const std::string& name, Clock::time_point start);
  void add(const Execution& execution, int major);
  std::string json() const;

private:
  struct Event {
    std::string name;
    const char* category = "";
    Clock::time_point start;
    Clock::time_point end;
    /// The tool's own work has the first, and the workers follow.
    unsigned row = 1;
    /// 0 where it is not known.
    unsigned peak_memory_mib = 0;
  };

  Clock::time_point origin_ = Clock::now();
  std::vector<Event> events_;
};

} // namespace orchestrate
