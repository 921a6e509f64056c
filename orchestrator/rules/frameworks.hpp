#pragma once

#include "rules/compiling.hpp"
#include "rules/targets.hpp"

/// Applies what a framework's description says to the targets that use it.
namespace orchestrate::rules {

class UsedFrameworks {
public:
  /// Fails if one is not installed, or does not suit the target.
  UsedFrameworks(Context& context, const Target& target);

  const std::vector<const InstalledFramework*>& all() const { return all_; }

  /// Adds their defines and flags, before any that `keys` has.
  CompileKeys with_their_keys(const CompileKeys& keys) const;
  std::vector<IncludeFolder> include_folders() const;
  /// Macros that differ between modules, and that no header needs.
  Strings name_defines() const;
  /// The objects of their runtimes. Targets with equal settings share them.
  std::vector<OutputPath> add_runtimes() const;

  bool registers_on_load() const;
  /// Python source that a module runs before it starts, and that refuses a framework which it cannot run with. Or "".
  std::string import_check() const;

private:
  void require_fit(const InstalledFramework& framework) const;
  IncludeFolder mount(const InstalledFramework& framework, const std::string& folder) const;
  Strings defines() const;

  Context& context_;
  const Target& target_;
  std::vector<const InstalledFramework*> all_;
};

/// The architectures that a variable of one of the project's frameworks names, if any does.
std::optional<WantedArchitectures> architectures_from_frameworks(Context& context);

} // namespace orchestrate::rules
