#pragma once

#include "toolchain/dialect.hpp"
#include "toolchain/nvcc.hpp"

namespace orchestrate {

/// How one module's device code is made.
struct DeviceSettings {
  std::vector<GpuTarget> targets;
  /// Its objects may call into each other, and so need a device link.
  bool is_relocatable = false;
  /// From the manifest, for nvcc itself.
  Strings user_flags;
};

/// Spells requests as nvcc's flags. The host side of a source gets what a host compile with the same settings would.
class NvccDialect {
public:
  NvccDialect(const Nvcc& nvcc, Configuration configuration, DeviceSettings device)
      : nvcc_(nvcc), host_(nvcc.host, configuration), device_(std::move(device)) {}

  const Nvcc& nvcc() const { return nvcc_; }
  /// A compile can use one thread for each.
  unsigned architecture_count() const;

  CompileCommands compile(const CompileSettings& settings, const std::string& source, const std::string& object) const;
  /// nvcc adds the device runtime by itself, from the first of `library_folders` that has it.
  Command device_link(const Strings& objects, const Strings& library_folders, const std::string& output) const;

private:
  Strings opening() const;
  Strings debug_flags() const;
  Strings user_flags() const;

  const Nvcc& nvcc_;
  Dialect host_;
  DeviceSettings device_;
};

} // namespace orchestrate
