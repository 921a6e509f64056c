#pragma once

#include "support/os/files.hpp"

#include <functional>
#include <vector>

/// Reads records from a binary file without trusting any offset, size or count that the file states.
namespace orchestrate::binary {

/// Ends the reading of a file that is no whole shared library.
class Unreadable : public std::exception {};

inline void require(bool holds) {
  if (!holds) {
    throw Unreadable();
  }
}

class ByteSource {
public:
  static ByteSource of_file(const fs::path& file);
  /// The content must outlive the source.
  static ByteSource of_content(const std::string& content);

  uint64_t size() const { return size_; }
  bool holds_range(uint64_t offset, uint64_t count) const { return offset <= size_ && count <= size_ - offset; }

  template <typename Record> Record record(uint64_t offset) const {
    require(holds_range(offset, sizeof(Record)));
    Record found{};
    copy_(offset, sizeof found, &found);
    return found;
  }

  /// The records that fit into `byte_count` bytes.
  template <typename Record> std::vector<Record> table(uint64_t offset, uint64_t byte_count) const {
    require(holds_range(offset, byte_count));
    std::vector<Record> found(byte_count / sizeof(Record));
    if (!found.empty()) {
      copy_(offset, found.size() * sizeof(Record), found.data());
    }
    return found;
  }

private:
  /// It is asked only for ranges inside the file.
  using CopyBytes = std::function<void(uint64_t offset, uint64_t count, void* to)>;

  ByteSource(uint64_t size, CopyBytes copy) : size_(size), copy_(std::move(copy)) {}

  uint64_t size_;
  CopyBytes copy_;
};

} // namespace orchestrate::binary
