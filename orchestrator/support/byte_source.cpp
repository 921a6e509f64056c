// The two places that a binary's bytes come from.

#include "support/byte_source.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstring>
#include <memory>

namespace orchestrate::binary {

ByteSource ByteSource::of_file(const fs::path& file) {
  const os::FileStatus status = os::status(file);
  require(os::is_file(status.kind));
  const auto descriptor = std::make_shared<os::Descriptor>(open(file.c_str(), O_RDONLY | O_CLOEXEC));
  return {status.size, [descriptor](uint64_t offset, uint64_t count, void* to) {
            require(pread(descriptor->get(), to, count, static_cast<off_t>(offset)) == static_cast<ssize_t>(count));
          }};
}

ByteSource ByteSource::of_content(const std::string& content) {
  return {content.size(),
          [&content](uint64_t offset, uint64_t count, void* to) { std::memcpy(to, content.data() + offset, count); }};
}

} // namespace orchestrate::binary
