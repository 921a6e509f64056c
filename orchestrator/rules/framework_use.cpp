// Sums up which frameworks targets use, and which releases of them they need.

#include "rules/framework_use.hpp"

#include "support/error.hpp"
#include "toolchain/flags.hpp"

namespace orchestrate {

Strings frameworks_of(const TargetSettings& target, int major) {
  Strings names = target.used.frameworks;
  for (const auto& name : target.used.frameworks) {
    const Strings provided = read_framework(name, major).provides;
    std::erase_if(names, [&](const std::string& other) { return contains(provided, other); });
  }
  return names;
}

Strings frameworks_of(const Manifest& manifest, int major) {
  Strings names;
  for (const TargetSettings& target : manifest.targets.at(major)) {
    for (const auto& name : frameworks_of(target, major)) {
      append_unique(names, name);
    }
  }
  return names;
}

Strings frameworks_behind(const Strings& folders) {
  Strings names = framework_names();
  std::erase_if(names, [&](const std::string& name) {
    return std::ranges::none_of(folders,
                                [&](const std::string& folder) { return (folder + "/").starts_with(name + "/"); });
  });
  return names;
}

void require_framework_on(Platform platform, const std::string& user, const std::string& name, int major) {
  if (!platform.is_native() && !read_framework(name, major).library_dir.empty()) {
    throw Error("{0} uses {1}, whose C++ libraries cannot be linked for {2} from here. Build it on that platform, or "
                "leave it out there with `platforms = [\"{3}\"]`; a library with `sources` needs no {1} to build.",
                user, name, platform.name(), Platform::native().name());
  }
}

void refuse_missing_framework(const std::string& user, const std::string& name, int major, const Python& python) {
  require_framework_on(python.platform, user, name, major);
  const Framework framework = read_framework(name, major);
  if (!python.platform.is_native() && !framework.is_source_alone()) {
    throw Error("{} uses {}, which has not been fetched for {}; run `{}`", user, name, python.platform.name(),
                python.command_to_add(framework.requirement));
  }
  throw Error("{0} uses {1}, which {2} does not have; run `{2} -m pip install '{3}'`", user, name, python.executable,
              framework.requirement);
}

std::vector<InstalledFramework> cuda_frameworks(Observer& observer, const Python& python, const Manifest& manifest,
                                                int major) {
  Strings folders = frameworks_of(manifest, major);
  for (const TargetSettings& target : manifest.targets.at(major)) {
    append(folders, target.package_library_dirs);
    append(folders, target.package_include_dirs);
    for (const Group& group : target.groups) {
      append(folders, group.is_on ? group.compile.package_include_dirs : Strings());
    }
  }
  std::vector<InstalledFramework> found;
  for (const auto& name : frameworks_behind(folders)) {
    if (read_framework(name, major).cuda.file.empty()) {
      continue;
    }
    if (auto framework = find_framework(observer, python, name, major); framework && framework->cuda_major != 0) {
      found.push_back(std::move(*framework));
    }
  }
  return found;
}

void require_frameworks_of_major(Observer& observer, const Python& python, const Manifest& manifest, int major) {
  for (const InstalledFramework& framework : cuda_frameworks(observer, python, manifest, major)) {
    const int theirs = framework.cuda_major;
    if (theirs == major || manifest.allows_mixed_majors) {
      continue;
    }
    const std::string other_line = contains(manifest.majors, theirs)
                                       ? fmt::format("Build with --cuda {}", theirs)
                                       : fmt::format("Add {} to `cuda` in [tool.orchestrate]", theirs);
    throw Error("the project uses {0} {1} in {2}, which is built for CUDA {3}, and this build is for CUDA {4}. {5}, or "
                "install a {0} for CUDA {4}, as with `pip install '{6}'`.",
                framework.description.name, framework.version, framework.site, theirs, major, other_line,
                framework.description.requirement);
  }
}

ReleaseNeed release_need(const TargetSettings& target, const InstalledFramework& framework) {
  const Framework::StableAbi& abi = framework.description.stable_abi;
  Strings defines = target.defines;
  for (const Flag& flag : parse_flags(target.flags)) {
    if (flag.option == "-D") {
      defines.push_back(flag.value);
    }
  }
  ReleaseNeed need = {.first = framework.release()};
  for (const auto& define : defines) {
    const std::string name = define.substr(0, define.find('='));
    need.allows_later = need.allows_later || contains(abi.defines, name);
    if (name == abi.version_define && matches(name + "=0[xX]*", define)) {
      const uint64_t number = std::strtoull(&define[name.size() + 1], nullptr, 16);
      need.first = {.major = static_cast<int>(number >> 56U), .minor = static_cast<int>((number >> 48U) & 0xffU)};
    }
  }
  return need;
}

} // namespace orchestrate
