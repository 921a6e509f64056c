#pragma once

#include "manifest/manifest.hpp"
#include "rules/loading.hpp"

/// Tells the CUDA libraries of one major from those of others, by what the catalogue says of their sonames.
namespace orchestrate {

/// The sonames that this major alone has.
Strings sonames_showing_major(int major, Platform platform);

/// Fails, naming the chain, if any of `loaded` is of another major. `subject` names the first of them.
void require_one_major(Observer& observer, const Manifest& manifest, int major, const std::string& subject,
                       const std::vector<LoadedLibrary>& loaded);

} // namespace orchestrate
