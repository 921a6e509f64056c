#pragma once

#include "toolchain/compiler.hpp"
#include "toolchain/toolkit.hpp"

/// Finds out what a toolkit's nvcc is, and what it can compile for.
namespace orchestrate {

struct Nvcc {
  std::string path;
  std::string version;
  /// From CUDAHOSTCXX, NVCC_CCBIN or CXX.
  Compiler host;
  /// CUDAFLAGS.
  Strings flags;
  /// As "80" and "90a", oldest first.
  Strings architectures;
  /// Whether libnvvm, which optimises at the device link, is where nvcc looks. In NVIDIA's wheels it is not.
  bool finds_nvvm = true;
  /// nvcc's programs, the host compiler's identity, and the variables that nvcc reads.
  Ingredients identity;

  /// The folder above its `bin`, from which it finds its own parts.
  std::string top() const { return fs::path(path).parent_path().parent_path(); }
};

/// `cxx` is the host compiler unless one of nvcc's own variables names another.
Nvcc probe_nvcc(Observer& observer, const Toolkit& toolkit, const Compiler& cxx);

/// Fails, naming a fix, if the host compiler is newer than the toolkit's header allows, unless
/// `flags` or nvcc's variables lift that limit.
void check_host_compiler(Observer& observer, const Toolkit& toolkit, const Nvcc& nvcc, const Strings& flags);

/// One form of device code for one architecture.
struct GpuTarget {
  enum class Form { machine_code, ptx };
  std::string architecture;
  Form form = Form::machine_code;

  bool operator==(const GpuTarget&) const = default;
};

/// Architectures as a user names them, in CMake's notation: "80", "90-real", "native", "all-major"...
struct WantedArchitectures {
  Strings entries;
  /// Where they were named, to start an error message with.
  std::string place;
  /// More entries, from nvcc's own flags. CUDAARCHS does not replace these.
  Strings from_flags;
  /// Those flags name a target of their own, so none need be chosen.
  bool has_other_targets = false;
  /// The sources suit these architectures alone, so CUDAARCHS does not replace them.
  bool is_fixed = false;
};

/// CUDAARCHS if that is set, or else `wanted`, or else a default if no flag names one either.
/// An entry that this nvcc lacks is a UsageError.
std::vector<GpuTarget> choose_gpu_targets(Observer& observer, const Nvcc& nvcc, WantedArchitectures wanted);

} // namespace orchestrate
