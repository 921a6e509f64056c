#pragma once

#include "manifest/platform.hpp"
#include "toolchain/compiler_choice.hpp"
#include "toolchain/frameworks.hpp"
#include "toolchain/nvcc.hpp"
#include "toolchain/python.hpp"

#include <memory>

namespace orchestrate {

/// orchestrate-scan, which reads headers with libclang.
struct Scanner {
  std::string path;
  /// The folder of the headers that come with that libclang, such as stdarg.h.
  std::string clang_headers;
  Ingredients identity;
};

/// Everything that rules ask about this machine's programs and installed packages. They ask nothing else about
/// them, so the same rules can also outline a build where none is installed.
class Toolchain {
public:
  virtual ~Toolchain() = default;

  /// What is built for.
  virtual Platform platform() const = 0;
  virtual const Python& python() const = 0;
  /// The folder that holds Python.h. It is an Error if there is none.
  virtual std::string python_headers() = 0;
  /// The real path of a file or folder that an installed Python package has, or "".
  virtual std::string find_in_packages(const std::string& path) = 0;
  /// The same among the packages of the platform that is built for.
  virtual std::string find_in_platform_packages(const std::string& path) = 0;
  /// Null if it is not installed.
  virtual const InstalledFramework* framework(const std::string& name, int major) = 0;
  /// The absolute path of a program on PATH, or "".
  virtual std::string find_program(const std::string& name) = 0;
  /// The value of one of the user's variables.
  virtual std::string variable(const std::string& name) = 0;
  /// The bytes that the store may hold.
  virtual uint64_t store_limit() = 0;

  virtual const Compiler& compiler(Language language) = 0;
  /// The run paths that the C++ compiler adds to every link unasked, as conda's does for its own libraries.
  virtual Strings implied_run_paths() = 0;
  /// What flags such as -march=native, anywhere among a command's words, mean on this machine.
  virtual Ingredients processor_identity(const Compiler& compiler, const Strings& words) = 0;
  /// The launcher that ORCHESTRATE_LAUNCHER or CXX names, if any.
  virtual Strings launcher() = 0;
  /// Makes import libraries, where the platform is Windows.
  virtual Strings dlltool() = 0;
  /// `user_flags` may lift its limit on the host compiler's version. Device code alone is the same for every platform,
  /// so for that the host compiler is this machine's.
  enum class NvccOutput { objects, device_code };
  virtual const Nvcc& nvcc(const Toolkit& toolkit, const Strings& user_flags, NvccOutput output) = 0;
  virtual std::vector<GpuTarget> gpu_targets(const Nvcc& nvcc, const WantedArchitectures& wanted) = 0;

  virtual const Scanner& scanner() const = 0;
  /// Identifies the code that generates sources, which is the tool itself.
  virtual const Ingredients& generator_identity() const = 0;

  /// The sonames that a prebuilt library links to. Nothing if the file is missing, and an Error if it is no library.
  virtual std::optional<Strings> libraries_needed_by(const std::string& file) = 0;
};

struct ToolchainChoice {
  /// The user's choice, or "".
  std::string python;
  Platform platform = Platform::native();
  CompilerPreference compiler = CompilerPreference::usual;
};

/// The real programs. Python, the C++ compiler and the scanner are found at once, and the rest when first asked for.
/// Each is probed once. The observer must outlive the toolchain, and after its
/// `restart` a new toolchain is needed.
std::unique_ptr<Toolchain> probe_toolchain(Observer& observer, const ToolchainChoice& choice);

/// Probes nothing, and has everything. A graph made with it shows what depends on what, and cannot run.
std::unique_ptr<Toolchain> outline_toolchain(Platform platform = Platform::native());

} // namespace orchestrate
