#pragma once

#include "support/os/files.hpp"

/// Locks live in the kernel and end with their descriptor, so none outlives its owner.
namespace orchestrate::os {

/// Waits for an exclusive lock on one byte of `path`, which is created if need be. One file thus
/// serves any number of locks.
Descriptor lock_byte(const fs::path& path, uint64_t offset = 0);

/// A shared flock(2) that marks `path` as in use. It is empty if the file is gone.
Descriptor take_lease(const fs::path& path);

/// Whether `path` still names the file that was opened. A lock on a file that has been removed guards nothing.
bool is_still_at(const Descriptor& file, const fs::path& path);

/// Keeps a lease through exec.
void keep_across_exec(const Descriptor& lease);

/// An exclusive flock(2), or nothing while a lease on `path` is held.
std::optional<Descriptor> claim_if_unused(const fs::path& path);

} // namespace orchestrate::os
