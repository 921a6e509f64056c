#pragma once

/// What the watcher, which is loaded into a command's processes, tells the tool. This header is all that they share.
///
/// The log is one file to which every process appends. An entry is an AccessKind, a Found, an absolute path and a NUL,
/// in a single write, so entries never interleave.
namespace orchestrate::os {

/// Holds the path of the log.
inline constexpr const char* watch_log_variable = "ORCHESTRATE_WATCH_LOG";

enum class AccessKind : char {
  read = 'r',     ///< opened for its content
  written = 'w',  ///< made, changed or removed
  probed = 'p',   ///< asked about
  resolved = 'v', ///< asked where it leads
  listed = 'l',   ///< opened for its entries
  executed = 'x', ///< about to be run
  started = 's',  ///< it runs, with the watcher in it
};

enum class Found : char {
  yes = '+',
  no = '-',
  unknown = '?', ///< the call had not returned yet, or failed for another reason
};

} // namespace orchestrate::os
