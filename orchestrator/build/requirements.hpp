#pragma once

#include "manifest/manifest.hpp"
#include "toolchain/compiler_choice.hpp"
#include "toolchain/discovery.hpp"
#include "toolchain/install.hpp"
#include "toolchain/python.hpp"

/// What must be installed before projects can be built.
namespace orchestrate {

/// As `chosen_majors`, but by default that of an installed framework that is built for one. `projects` ends with the
/// one to build.
std::vector<int> majors_to_build(Observer& observer, const std::vector<Manifest>& projects, const Strings& cuda,
                                 const Python& python);

/// Those of `build-requires`, Cython and pybind11 if the sources use them, and the frameworks that are not installed.
Strings python_build_requirements(Observer& observer, const std::vector<Manifest>& projects, int major,
                                  const Python& python);

/// The distribution that a requirement names, in the form that compares equal.
std::string name_in_requirement(const std::string& requirement);

/// One toolkit that serves all of the projects. `via` and `python` are left for the caller.
InstallRequest toolkit_to_install(Observer& observer, const std::vector<Manifest>& projects, int major);

/// What a toolkit must have to build one line of a project. `named` are the values of --toolkit. It fails
/// if a framework rules the line out, since then no toolkit would help.
ToolkitRequest toolkit_request(Observer& observer, const Manifest& manifest, int major, const Strings& named,
                               const Python& python);

/// What one line of a project is built with.
struct LineToolkits {
  Toolkit toolkit;
  /// This machine's, if the platform is another and the project needs nvcc.
  std::optional<Toolkit> with_nvcc;
};
LineToolkits find_line_toolkits(Observer& observer, const Manifest& manifest, int major, const Strings& named,
                                const Python& python);

/// What a toolkit of this machine must have to lend its nvcc to a build for another platform. Those among `named` that
/// are for another platform are passed over.
ToolkitRequest request_for_nvcc(Observer& observer, const Line& line, const Strings& named, const Python& python);

/// Whether the project has host code in C++, or in what becomes C++.
bool needs_cxx_library(Observer& observer, const Manifest& manifest, int major);

/// What those lines of the projects need, for their platform.
CompilerPreference compiler_preference(Observer& observer, const std::vector<Manifest>& projects,
                                       const std::vector<int>& majors);

/// Whether the fetched compiler can take the place of this machine's. If not, it warns of why.
bool can_build_portably(Observer& observer, const std::vector<Manifest>& projects, const std::vector<int>& majors);

/// The libraries that would complete a toolkit, as a request with `via` and `python` left for the caller.
struct Completion {
  Toolkit toolkit;
  InstallRequest request;
};

/// One for each release that needs it. Empty if no project lacks a library, or if one needs a whole new toolkit.
/// `line` replaces the projects' pins.
std::vector<Completion> completions_to_install(Observer& observer, const std::vector<Manifest>& projects, int major,
                                               const Strings& named, const Python& python,
                                               const std::optional<Line>& line = std::nullopt);

/// Fails unless every project finds a toolkit.
void require_toolkits(Observer& observer, const std::vector<Manifest>& projects, int major, const Strings& named,
                      const Python& python);

/// Whether some project finds none, so that one should be fetched or completed. A named toolkit that cannot be made to
/// fit is still an error.
bool lacks_toolkit(Observer& observer, const std::vector<Manifest>& projects, int major, const Strings& named,
                   const Python& python);

} // namespace orchestrate
