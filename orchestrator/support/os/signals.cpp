// Interrupts. Children run in process groups of their own, so a terminal's Ctrl-C reaches us alone. The
// handler passes it on to them, and the threads that wait for them then throw Interrupted.

#include "support/os/signals.hpp"

#include "support/error.hpp"
#include "support/os/process.hpp"

#include <unistd.h>

#include <array>
#include <csignal>

namespace orchestrate::os {
namespace {

// A signal handler may take no lock and allocate nothing, hence the atomics and the fixed table.
std::atomic<int> received_signal;
/// The leaders of the running groups, with 0 in a free slot. There is one slot for each job that -j allows.
std::array<std::atomic<pid_t>, 1024> running_groups;

void on_interrupt(int signal) {
  // The first signal lets compilers remove their temporary files; a second does not wait.
  const bool is_first = received_signal.exchange(signal) == 0;
  for (const auto& group : running_groups) {
    if (const pid_t leader = group.load()) {
      kill(-leader, is_first ? SIGTERM : SIGKILL);
    }
  }
}

} // namespace

InterruptibleGroup::InterruptibleGroup(pid_t leader) : leader_(leader) {
  for (auto& slot : running_groups) {
    if (pid_t vacant = 0; slot.compare_exchange_strong(vacant, leader)) {
      slot_ = &slot;
      break;
    }
  }
  // The handler may have run after the child was started, and before it was in the table.
  if (received_signal) {
    kill(-leader_, SIGTERM);
  }
}

InterruptibleGroup::~InterruptibleGroup() {
  if (received_signal) {
    kill(-leader_, SIGKILL);
  }
  if (slot_) {
    *slot_ = 0;
  }
}

void handle_interrupts() {
  std::signal(SIGINT, on_interrupt);
  std::signal(SIGTERM, on_interrupt);
  // Under nohup, SIGHUP stays ignored.
  if (std::signal(SIGHUP, on_interrupt) == SIG_IGN) {
    std::signal(SIGHUP, SIG_IGN);
  }
}

void throw_if_interrupted() {
  if (received_signal) {
    throw Interrupted();
  }
}

void exit_interrupted() {
  std::signal(received_signal, SIG_DFL);
  raise(received_signal);
  _exit(128 + received_signal);
}

} // namespace orchestrate::os
