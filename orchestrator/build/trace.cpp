// Collects a build's timeline, and writes it as JSON.

#include "build/trace.hpp"

#include "engine/execution.hpp"

#include <nlohmann/json.hpp>

namespace orchestrate {

void Trace::add_own_work(const std::string& name, Clock::time_point start) {
  // Programs that read traces know the category by this name.
  events_.push_back({.name = name, .category = "driver", .start = start, .end = Clock::now()});
}

void Trace::add(const Execution& execution, int major) {
  for (const ActionReport& report : execution.reports) {
    events_.push_back({.name = fmt::format("cu{} {}", major, report.label),
                       .category = report.state == ActionReport::State::cached ? "cached" : "executed",
                       .start = report.start,
                       .end = report.end,
                       .row = report.worker + 2,
                       .peak_memory_mib = report.peak_memory_mib});
  }
}

std::string Trace::json() const {
  const auto microseconds = [&](Clock::time_point time) {
    return std::chrono::duration_cast<std::chrono::microseconds>(time - origin_).count();
  };
  nlohmann::json document = {{"traceEvents", nlohmann::json::array()}};
  for (const Event& event : events_) {
    document["traceEvents"].push_back({{"name", event.name},
                                       {"cat", event.category},
                                       {"ph", "X"},
                                       {"ts", microseconds(event.start)},
                                       {"dur", microseconds(event.end) - microseconds(event.start)},
                                       {"pid", 1},
                                       {"tid", event.row}});
    if (event.peak_memory_mib > 0) {
      document["traceEvents"].back()["args"] = {{"peak_memory_mib", event.peak_memory_mib}};
    }
  }
  return document.dump(1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

} // namespace orchestrate
