#pragma once

#include "manifest/manifest.hpp"
#include "toolchain/frameworks.hpp"

/// What using a framework means for a project as a whole.
namespace orchestrate {

/// Those in its `uses`, less any that another of them provides.
Strings frameworks_of(const TargetSettings& target, int major);
/// The same for all the targets of a line.
Strings frameworks_of(const Manifest& manifest, int major);
/// Those whose packages hold any of these folders.
Strings frameworks_behind(const Strings& folders);

/// Fails for a framework that has libraries, unless the platform is this machine's.
void require_framework_on(Platform platform, const std::string& user, const std::string& name, int major);

[[noreturn]] void refuse_missing_framework(const std::string& user, const std::string& name, int major,
                                           const Python& python);

/// The installed frameworks that are built for a CUDA major, of those that a line uses or takes folders from.
std::vector<InstalledFramework> cuda_frameworks(Observer& observer, const Python& python, const Manifest& manifest,
                                                int major);
/// Fails if one of them is for another major than the line's.
void require_frameworks_of_major(Observer& observer, const Python& python, const Manifest& manifest, int major);

/// The releases of a framework that some binaries can run with.
struct ReleaseNeed {
  Release first;
  bool allows_later = false;
};
/// For a framework that is bound to its release.
ReleaseNeed release_need(const TargetSettings& target, const InstalledFramework& framework);

} // namespace orchestrate
