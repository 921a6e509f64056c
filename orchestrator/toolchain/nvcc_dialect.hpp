#pragma once

#include "toolchain/dialect.hpp"
#include "toolchain/nvcc.hpp"
#include "toolchain/nvcc_flags.hpp"

namespace orchestrate {

/// What nvcc writes. All but an object are device code alone, for a program to load at run time.
enum class DeviceFormat { object, fatbin, cubin, ptx, lto_ir };

/// How the device code of some sources is made.
struct DeviceSettings {
  std::vector<GpuTarget> targets;
  /// Its objects may call into each other, and so need a device link.
  bool is_relocatable = false;
  /// The device link optimises across objects. A debug build does without, since nvcc cannot do both.
  bool optimises_at_link = false;
  /// From the manifest and CUDAFLAGS. Its targets and modes are among the above already.
  NvccFlags user_flags;
};

/// Spells requests as nvcc's flags. The host side of a source gets what a host compile with the same settings would.
class NvccDialect {
public:
  NvccDialect(const Nvcc& nvcc, Configuration configuration, DeviceSettings device)
      : nvcc_(nvcc), host_(nvcc.host, configuration), device_(std::move(device)) {}

  const Nvcc& nvcc() const { return nvcc_; }
  const DeviceSettings& device() const { return device_; }
  /// A compile can use one thread for each.
  unsigned architecture_count() const;

  CompileCommands compile(const CompileSettings& settings, const std::string& source, const std::string& output,
                          DeviceFormat format = DeviceFormat::object) const;
  /// `inputs` are objects and archives. nvcc adds the device runtime by itself, from the first of `library_folders`
  /// that has it.
  Command device_link(const Strings& inputs, const Strings& library_folders, const std::string& output,
                      DeviceFormat format = DeviceFormat::object) const;
  /// Where the device link must be given libnvvm in its scratch folder, or "" if it need not be.
  std::string place_for_nvvm() const;

private:
  enum class Step { compile, compile_to_lto_ir, device_link };

  Strings opening(Step step) const;
  Strings debug_flags() const;
  bool optimises_at_link() const;

  const Nvcc& nvcc_;
  Dialect host_;
  DeviceSettings device_;
};

} // namespace orchestrate
