// Measures against guesses: the time and memory that each action is expected to take.

#include "engine/costs.hpp"

namespace orchestrate {
namespace {

/// An action below both of these makes no difference to a schedule, and is not worth a file in the store.
constexpr int notable_time = 10;
constexpr unsigned notable_memory_mib = 256;

/// For the program that waits for the largest one, and for the edit since the measurement.
unsigned with_margin(unsigned memory_mib) { return memory_mib + memory_mib / 8; }

} // namespace

Costs::Costs(const Graph& graph, Store& store) : graph_(graph), store_(store) {
  for (const Action& action : graph.actions()) {
    const Strings note = action.command() ? store.note(key_of(action)) : Strings();
    const auto fits_int = [](const std::string& field) { return is_number(field) && field.size() < 10; };
    if (note.size() == 2 && std::ranges::all_of(note, fits_int)) {
      learn(action, {.time = std::stoi(note[0]), .memory_mib = static_cast<unsigned>(std::stoul(note[1]))});
    }
  }
}

Digest Costs::key_of(const Action& action) const {
  return digest_of_fields({"cost", digest_of_ingredients(graph_.ingredients), action.product, action.label});
}

void Costs::learn(const Action& action, const Cost& cost) {
  measured_[action.label] = cost;
  Peers& peers = peers_[{action.product, action.demand.time}];
  ++peers.count;
  peers.total_time += cost.time;
  peers.most_memory_mib = std::max(peers.most_memory_mib, cost.memory_mib);
}

Demand Costs::expected(const Action& action) const {
  const std::scoped_lock lock(mutex_);
  Demand demand = action.demand;
  if (const auto own = measured_.find(action.label); own != measured_.end()) {
    demand.time = own->second.time;
    if (own->second.memory_mib > 0) {
      demand.memory_per_thread_mib = with_margin(own->second.memory_mib);
    }
  } else if (const auto peers = peers_.find({action.product, action.demand.time}); peers != peers_.end()) {
    demand.time = peers->second.total_time / peers->second.count;
    // One small neighbour says little of the next, so the guess only ever rises.
    demand.memory_per_thread_mib = std::max(demand.memory_per_thread_mib, with_margin(peers->second.most_memory_mib));
  }
  return demand;
}

void Costs::record(const Action& action, std::chrono::steady_clock::duration time, unsigned peak_memory_mib) {
  using Tenths = std::chrono::duration<int, std::deci>;
  Cost cost = {.time = std::chrono::ceil<Tenths>(time).count(), .memory_mib = peak_memory_mib};
  const std::scoped_lock lock(mutex_);
  const auto earlier = measured_.find(action.label);
  const bool was_noted = earlier != measured_.end();
  if (was_noted && cost.memory_mib == 0) {
    cost.memory_mib = earlier->second.memory_mib;
  }
  if (was_noted || cost.time >= notable_time || cost.memory_mib >= notable_memory_mib ||
      action.demand.memory_per_thread_mib > 0) {
    store_.replace_note(key_of(action), {std::to_string(cost.time), std::to_string(cost.memory_mib)});
  }
  learn(action, cost);
}

} // namespace orchestrate
