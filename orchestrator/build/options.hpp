#pragma once

#include "manifest/features.hpp"
#include "manifest/platform.hpp"
#include "support/os/files.hpp"
#include "support/text.hpp"
#include "toolchain/requests.hpp"

/// What the command line says about a build.
namespace orchestrate {

class Observer;
namespace os {
class Jobserver;
}

struct BuildOptions {
  fs::path root;
  /// Majors or "all". With none, ORCHESTRATE_CUDA decides, then a framework that the project uses, then the current
  /// line.
  Strings cuda;
  Platform platform = Platform::native();
  /// Whether --platform said so. A wheel for this machine is then one for any machine like it.
  bool names_platform = false;
  FeatureChoice features;
  std::string python;
  Strings toolkits;
  Configuration configuration = Configuration::release;
  Destination destination = Destination::this_machine;
  bool strict = false;
  /// 0 for the default.
  unsigned jobs = 0;
  os::Jobserver* jobserver = nullptr;
};

/// The majors that `cuda` names, or with none the default, among the registered ones.
std::vector<int> chosen_majors(const Strings& cuda, const std::vector<int>& registered, Observer& observer);

/// Without those that NVIDIA has not released for the platform. It is a UsageError if none is left.
std::vector<int> majors_on(Platform platform, std::vector<int> majors);

/// One for each platform that the values of --platform name, or with none for this machine's. `all` stands for those
/// of the manifest at `options.root`, or for every one if it lists none.
std::vector<BuildOptions> on_each_platform(const BuildOptions& options, const Strings& platforms);

/// Whether `cuda` or ORCHESTRATE_CUDA names any.
bool names_majors(const Strings& cuda, Observer& observer);

/// For the commands that work on every line by default: the majors that `cuda` names, or with none
/// all the registered ones. ORCHESTRATE_CUDA has no say.
std::vector<int> all_or_chosen_majors(const Strings& cuda, const std::vector<int>& registered);

} // namespace orchestrate
