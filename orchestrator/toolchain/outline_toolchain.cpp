// A toolchain that probes nothing, for those who want a build's graph and not its results.

#include "toolchain/toolchain.hpp"

namespace orchestrate {
namespace {

/// Whatever it names lies in this folder, which is in no project.
constexpr const char* nowhere = "/nowhere/";

Compiler outline_compiler(Language language, const std::string& program, Platform platform) {
  return {.language = language, .command = {program}, .platform = platform};
}

class OutlineToolchain final : public Toolchain {
public:
  explicit OutlineToolchain(Platform platform) : platform_(platform) {}

  Platform platform() const override { return platform_; }
  const Python& python() const override { return python_; }
  std::string python_headers() override { return find_in_packages("python"); }
  std::string find_in_packages(const std::string& path) override { return nowhere + path; }
  std::string find_in_platform_packages(const std::string& path) override { return nowhere + path; }
  const Compiler& compiler(Language language) override { return language == Language::cxx ? cxx_ : c_; }
  std::string find_program(const std::string& name) override { return nowhere + name; }
  std::string variable(const std::string& /*name*/) override { return ""; }
  uint64_t store_limit() override { return 0; }
  Strings implied_run_paths() override { return {}; }
  Ingredients processor_identity(const Compiler& /*compiler*/, const Strings& /*words*/) override { return {}; }
  Strings launcher() override { return {}; }
  const Nvcc& nvcc(const Toolkit& /*toolkit*/, const Strings& /*user_flags*/, NvccOutput /*output*/) override {
    return nvcc_;
  }
  Strings dlltool() override { return {"dlltool"}; }
  const Scanner& scanner() const override { return scanner_; }
  const Ingredients& generator_identity() const override { return no_identity_; }
  std::optional<Strings> libraries_needed_by(const std::string& /*file*/) override { return Strings(); }

  const InstalledFramework* framework(const std::string& name, int major) override {
    const Framework description = read_framework(name, major);
    const InstalledFramework outline = {.description = description,
                                        .site = nowhere,
                                        .include_dirs = description.layouts.front(),
                                        .libraries = description.libraries};
    return &frameworks_.try_emplace(name, outline).first->second;
  }

  /// The entries stay as they were written, so that a change to them is a change to the graph.
  std::vector<GpuTarget> gpu_targets(const Nvcc& /*nvcc*/, const WantedArchitectures& wanted) override {
    std::vector<GpuTarget> targets;
    for (const Strings* entries : {&wanted.entries, &wanted.from_flags}) {
      for (const auto& entry : *entries) {
        targets.push_back({.architecture = entry});
      }
    }
    return targets;
  }

private:
  const Platform platform_;
  const Python python_ = {.executable = "python",
                          .extension_suffix = platform_.is_windows() ? ".pyd" : ".so",
                          .abi_tag = "cp3xx",
                          .platform = platform_};
  const Compiler cxx_ = outline_compiler(Language::cxx, "c++", platform_);
  const Compiler c_ = outline_compiler(Language::c, "cc", platform_);
  const Nvcc nvcc_ = {.path = "nvcc", .host = cxx_};
  const Scanner scanner_ = {.path = "orchestrate-scan", .clang_headers = std::string(nowhere) + "clang"};
  std::map<std::string, InstalledFramework> frameworks_;
  const Ingredients no_identity_;
};

} // namespace

std::unique_ptr<Toolchain> outline_toolchain(Platform platform) { return std::make_unique<OutlineToolchain>(platform); }

} // namespace orchestrate
