#pragma once

#include "support/os/files.hpp"

#include <atomic>

namespace orchestrate::os {

/// A client of GNU make's jobserver, in its pipe and its fifo form.
class Jobserver {
public:
  /// Joins the server that MAKEFLAGS offers. Call it before opening any file: make names the
  /// pipe by descriptor numbers, even to recipes for which it has closed them.
  Jobserver();

  bool offered() const { return static_cast<bool>(pipe_); }

  /// Permission to run one job, given back on destruction. It is free when no server is offered.
  class Slot {
  public:
    explicit Slot(Jobserver& server);
    Slot(const Slot&) = delete;
    ~Slot();

  private:
    Jobserver& server_;
    std::optional<char> token_;
  };

private:
  Descriptor pipe_;
  /// Every client owns one slot without a token.
  std::atomic<bool> own_slot_taken_ = false;
};

} // namespace orchestrate::os
