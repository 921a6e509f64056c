#pragma once

#include "rules/device_code.hpp"
#include "rules/precompiled.hpp"
#include "rules/runtime.hpp"

namespace orchestrate::rules {

/// What some sources have been compiled to.
struct Objects {
  std::vector<OutputPath> all;
  /// Those of them that come from .cu sources.
  DeviceObjects device;
  /// What the manifest and the variables gave to any of the compiles.
  Strings compile_flags;

  void add(const Objects& more);
};

/// Compiles the sources of one target, each by its kind and with its groups' keys.
class TargetSources {
public:
  TargetSources(Context& context, const Target& target, const Runtime& runtime, PrecompiledHeaders& precompiled);

  const UsedFrameworks& frameworks() const { return frameworks_; }
  OutputPath own_object(const std::string& name) const;

  /// `adjust` is as for DeviceCompiler.
  Objects add_objects(const std::function<void(DeviceSettings&)>& adjust = {});
  /// For a file of device code that has one source, and so needs no link.
  void add_device_file(const OutputPath& output);

private:
  bool lacks_pybind11() const;
  void require_cxx_library(const std::string& source) const;
  bool sees_python() const;
  std::vector<IncludeFolder> include_folders_for(const CompileKeys& keys);
  CompileSettings settings_for(const Compiler& compiler, const CompileKeys& keys);
  Compile compile_of(const std::string& source, const Compiler& compiler, const CompileKeys& keys);
  void translate_cython(const std::string& source, Compile& compile);

  Context& context_;
  const Target& target_;
  const TargetSettings& settings_;
  const Runtime& runtime_;
  PrecompiledHeaders& precompiled_;
  const UsedFrameworks frameworks_;
  /// pybind11's folder, wherever it is installed and no framework has a copy.
  std::optional<IncludeFolder> pybind11_folder_;
  /// What every compile waits for, and may read.
  std::vector<Input> awaited_;
  std::map<std::string, Input> offered_;
};

} // namespace orchestrate::rules
