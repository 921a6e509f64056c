#pragma once

#include "rules/compiling.hpp"
#include "rules/modules.hpp"
#include "toolchain/nvcc_dialect.hpp"

namespace orchestrate::rules {

/// The nvcc steps of one module.
class DeviceCode {
public:
  /// Fails if nvcc cannot serve the module's architectures, or its host compiler.
  DeviceCode(Context& context, const Module& module);

  const Compiler& host_compiler() const { return dialect_.nvcc().host; }
  /// Whether the module needs `add_device_link`, and the device runtime.
  bool is_relocatable() const { return dialect_.device().is_relocatable; }
  OutputPath add_compile(Compile compile);
  /// Links the device code of all that was compiled, and of the module's static libraries, into one more object.
  OutputPath add_device_link(const OutputPath& output);

private:
  Context& context_;
  const Module& module_;
  const NvccDialect dialect_;
  std::vector<OutputPath> objects_;
};

} // namespace orchestrate::rules
