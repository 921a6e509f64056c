#include "support/os/jobserver.hpp"

#include "support/os/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

namespace orchestrate::os {

Jobserver::Jobserver() {
  std::string address;
  for (const auto& flag : split(variable("MAKEFLAGS"), " ")) {
    if (flag.starts_with("--jobserver-auth=") || flag.starts_with("--jobserver-fds=")) {
      address = flag.substr(flag.find('=') + 1);
    }
  }
  // Reopening the pipe lets us read without blocking while make's own end keeps its mode.
  const fs::path path =
      address.starts_with("fifo:") ? address.substr(5) : "/proc/self/fd/" + address.substr(0, address.find(','));
  std::error_code ignored;
  if (!address.empty() && fs::is_fifo(path, ignored)) {
    pipe_ = Descriptor(open(path.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC));
  }
}

Jobserver::Slot::Slot(Jobserver& server) : server_(server) {
  while (server_.offered() && server_.own_slot_taken_.exchange(true)) {
    if (char token = 0; read(server_.pipe_.get(), &token, 1) == 1) {
      token_ = token;
      return;
    }
    throw_if_interrupted();
    pollfd readable = {server_.pipe_.get(), POLLIN, 0};
    poll(&readable, 1, 10);
  }
}

Jobserver::Slot::~Slot() {
  if (token_) {
    [[maybe_unused]] const auto written = write(server_.pipe_.get(), &*token_, 1);
  } else {
    server_.own_slot_taken_ = false;
  }
}

} // namespace orchestrate::os
