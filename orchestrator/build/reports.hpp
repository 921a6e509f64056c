#pragma once

#include "engine/executor.hpp"

namespace orchestrate {

/// The graph's compile commands as editors want them: with real paths, to be run in `folder`.
std::string compile_commands(const Graph& graph, const fs::path& folder);

/// A timeline in the Trace Event format, which Perfetto and chrome://tracing open.
class Trace {
public:
  using Time = std::chrono::steady_clock::time_point;

  /// Row 0 is the driver; the workers follow.
  void add(const std::string& name, const std::string& category, Time start, Time end, unsigned row = 0);
  void add(const Execution& execution, int major);
  std::string json() const;

private:
  Time origin_ = std::chrono::steady_clock::now();
  Strings events_;
};

} // namespace orchestrate
