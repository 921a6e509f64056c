#pragma once

#include <atomic>
#include <functional>
#include <future>
#include <vector>

namespace orchestrate {

/// Calls `work` with each index below `count`, on up to `threads` threads. It throws what `work` did.
inline void for_each_index(size_t count, unsigned threads, const std::function<void(size_t)>& work) {
  std::atomic<size_t> next = 0;
  const auto drain = [&] {
    for (size_t index = next++; index < count; index = next++) {
      work(index);
    }
  };
  std::vector<std::future<void>> helpers;
  for (unsigned i = 1; i < threads; ++i) {
    helpers.push_back(std::async(std::launch::async, drain));
  }
  drain();
  for (auto& helper : helpers) {
    helper.get();
  }
}

} // namespace orchestrate
