#pragma once

#include "support/os/files.hpp"
#include "support/text.hpp"

namespace orchestrate {

class Observer;

/// A .pyx, its own .pxd, and every file that those reach through `cimport` and `include`. A name that none of `folders`
/// has is passed over. All paths are real.
Strings cython_files_of(Observer& observer, const fs::path& pyx, const Strings& folders);

} // namespace orchestrate
