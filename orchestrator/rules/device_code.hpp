#pragma once

#include "rules/compiling.hpp"
#include "rules/targets.hpp"
#include "toolchain/nvcc_dialect.hpp"

/// The nvcc steps of a target.
namespace orchestrate::rules {

/// What the .cu sources of some targets have been compiled to.
struct DeviceObjects {
  std::vector<OutputPath> objects;
  /// Of any of them.
  std::vector<GpuTarget> targets;
  bool is_relocatable = false;
  bool optimises_at_link = false;

  void add(const DeviceObjects& more);
};

/// How nvcc compiles one source.
class DeviceCompiler {
public:
  /// Fails if nvcc cannot serve the architectures, or its host compiler. An empty `source` stands for the target as a
  /// whole. `adjust` has the last word on the settings.
  DeviceCompiler(Context& context, const Target& target, const std::string& source, const CompileKeys& keys,
                 const std::function<void(DeviceSettings&)>& adjust = {});

  const Compiler& host_compiler() const { return dialect_.nvcc().host; }
  DeviceObjects add_compile(Compile compile, DeviceFormat format = DeviceFormat::object) const;
  /// Links the device code of the objects, and of the prebuilt static libraries that the target names.
  void add_device_link(const std::vector<OutputPath>& objects, const OutputPath& output, DeviceFormat format) const;

private:
  Context& context_;
  const Target& target_;
  const NvccDialect dialect_;
};

/// One device link for all that the objects were compiled for.
void add_device_link(Context& context, const Target& target, const DeviceObjects& objects, const OutputPath& output,
                     DeviceFormat format = DeviceFormat::object);

/// What the file of a `device-code` target is. Any other target makes objects.
DeviceFormat device_format_of(const Target& target);

} // namespace orchestrate::rules
