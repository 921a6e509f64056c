// Finds the project's files among a user's flags.

#include "rules/user_flags.hpp"

#include "toolchain/flags.hpp"
#include "toolchain/link_flags.hpp"

namespace orchestrate::rules {

Strings with_project_paths(Context& context, const Strings& flags) {
  const auto moved = [&](const std::string& path) {
    const SourcePath found = context.in_project(path);
    return context.observer.kind(found.real) == os::FileKind::missing ? path : found.text;
  };
  return with_linker_files(with_relative_paths(flags, moved), moved);
}

} // namespace orchestrate::rules
