// Words the status line, and estimates the time that is left.

#include "engine/progress.hpp"

#include <cmath>

namespace orchestrate {
namespace {

/// Sooner than this, an estimate would be gone before it was read.
constexpr double least_seconds_shown = 5;

double expected_seconds(const Costs& costs, const Action& action) { return costs.expected(action).time / 10.0; }

std::string rough_time(double seconds) {
  const long minutes = std::lround(seconds / 60);
  if (minutes >= 90) {
    return fmt::format("{} h {} min", minutes / 60, minutes % 60);
  }
  return seconds >= 90 ? fmt::format("{} min", minutes) : fmt::format("{} s", std::lround(seconds));
}

} // namespace

Progress::Progress(const Graph& graph, const Costs& costs, std::string title)
    : graph_(graph), costs_(costs), title_(std::move(title)), is_finished_(graph.actions().size()) {}

void Progress::finish(size_t action) {
  const double time = expected_seconds(costs_, graph_.actions()[action]);
  finished_time_ += time;
  if (running_.erase(action) > 0) {
    executed_time_ += time;
  }
  is_finished_[action] = true;
  ++finished_count_;
}

double Progress::seconds_left(Clock::time_point now) const {
  double waiting = 0;
  double started = 0;
  double running = 0;
  double longest = 0;
  for (size_t i = 0; i < is_finished_.size(); ++i) {
    const double time = is_finished_[i] ? 0 : expected_seconds(costs_, graph_.actions()[i]);
    if (const auto start = running_.find(i); start != running_.end()) {
      const double rest = std::max(0.0, time - std::chrono::duration<double>(now - start->second).count());
      started += time;
      running += rest;
      longest = std::max(longest, rest);
    } else {
      waiting += time;
    }
  }
  // The store will have about as much of the rest as it had so far, and about as many will run at once as do now.
  const double share_to_run = (executed_time_ + started) / std::max(finished_time_ + started, 0.1);
  return std::max(longest, (running + share_to_run * waiting) / static_cast<double>(running_.size()));
}

std::string Progress::line(Clock::time_point now) const {
  if (running_.empty()) {
    return "";
  }
  std::string text = fmt::format("{} [{}/{}] ", title_, finished_count_, is_finished_.size());
  if (const double left = seconds_left(now); left >= least_seconds_shown) {
    text += fmt::format("about {} left, ", rough_time(left));
  }
  const auto slowest = std::ranges::min_element(running_, {}, [](const auto& entry) { return entry.second; });
  if (const auto seconds = std::chrono::floor<std::chrono::seconds>(now - slowest->second).count(); seconds > 0) {
    text += fmt::format("{}:{:02} in ", seconds / 60, seconds % 60);
  }
  return text + graph_.actions()[slowest->first].label;
}

} // namespace orchestrate
