// make's jobserver is a pipe that holds one byte, a token, for each job that may start. A client reads
// a token before a job, and writes the same one back after it.

#include "support/os/jobserver.hpp"

#include "support/os/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

namespace orchestrate::os {
namespace {

/// The pipe that MAKEFLAGS names, as `fifo:<path>` or as `<descriptor>,<descriptor>`. The last mention counts.
std::optional<fs::path> jobserver_pipe() {
  std::string address;
  for (const auto& flag : split(variable("MAKEFLAGS"), " ")) {
    if (flag.starts_with("--jobserver-auth=") || flag.starts_with("--jobserver-fds=")) {
      address = flag.substr(flag.find('=') + 1);
    }
  }
  if (address.empty()) {
    return std::nullopt;
  }
  if (constexpr std::string_view fifo = "fifo:"; address.starts_with(fifo)) {
    return address.substr(fifo.size());
  }
  return "/proc/self/fd/" + address.substr(0, address.find(','));
}

} // namespace

Jobserver::Jobserver() {
  std::error_code ignored;
  if (const auto path = jobserver_pipe(); path && fs::is_fifo(*path, ignored)) {
    // Reopening the pipe lets us read without blocking while make's own end keeps its mode.
    pipe_ = Descriptor(open(path->c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC));
  }
}

Jobserver::Slot::Slot(Jobserver& server) : server_(server) {
  while (server_.offered() && server_.own_slot_taken_.exchange(true)) {
    if (char token = 0; read(server_.pipe_.get(), &token, 1) == 1) {
      token_ = token;
      return;
    }
    throw_if_interrupted();
    // The wait is short, since our own slot may come free before any token does.
    constexpr int wait_ms = 10;
    pollfd readable = {.fd = server_.pipe_.get(), .events = POLLIN};
    poll(&readable, 1, wait_ms);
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
