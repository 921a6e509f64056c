#pragma once

#include <sys/types.h>

#include <atomic>

/// What process.cpp needs of the signal handler. The rest of the tool uses process.hpp.
namespace orchestrate::os {

/// While one of these exists, an interrupt of this process ends a child's process group too.
class InterruptibleGroup {
public:
  explicit InterruptibleGroup(pid_t leader);
  InterruptibleGroup(const InterruptibleGroup&) = delete;
  /// It must last until the leader has ended. After an interrupt it kills whatever the leader left running.
  ~InterruptibleGroup();

private:
  pid_t leader_;
  /// Its place in the handler's table, or null if that was full.
  std::atomic<pid_t>* slot_ = nullptr;
};

} // namespace orchestrate::os
