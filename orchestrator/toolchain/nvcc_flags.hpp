#pragma once

#include "support/text.hpp"

#include <optional>

/// Reads nvcc's flags as users write them, and writes values so that they come through nvcc unchanged.
///
/// A value meets two interpreters. nvcc splits it at commas and removes backslashes. It then pastes the result into
/// the commands that it hands to a shell.
namespace orchestrate {

/// What `nvcc-flags` and CUDAFLAGS ask for. Some flags decide the build's steps, or clash with those that the
/// dialect writes, so they are taken out and stated here.
struct NvccFlags {
  /// From -gencode and -arch, in the notation of `architectures`.
  Strings architectures;
  /// `others` has a target that the notation cannot express, such as machine code from older PTX.
  bool has_other_targets = false;
  /// From -rdc and its kin. Empty where no flag says.
  std::optional<bool> is_relocatable;
  /// -dlto, or a target of the form lto_80.
  bool optimises_at_link = false;
  bool names_standard = false;
  /// The flags that nvcc would act on only if it linked the module, which it does not.
  Strings for_host_link;
  /// What nvcc is still to be given.
  Strings others;
};

NvccFlags read_nvcc_flags(const Strings& words);

/// Flags that make nvcc treat the source, on both sides, as the host compiler would with `host_flags`.
Strings through_nvcc(const Strings& host_flags);

} // namespace orchestrate
