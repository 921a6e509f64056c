#pragma once

#include "rules/context.hpp"

/// Prebuilt libraries that ship inside the package.
namespace orchestrate::rules {

/// For each bundled library's soname, the other bundled ones that it links to, which must be loaded first.
using BundledNeeds = std::map<std::string, Strings>;

/// Where a library's staged file goes in the build.
std::string bundled_path(const Context& context, const Recipe& recipe);

/// Publishes each library that has `bundle` and is staged.
BundledNeeds add_bundles(Context& context);

} // namespace orchestrate::rules
