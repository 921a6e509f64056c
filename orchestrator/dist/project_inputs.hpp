#pragma once

#include "build/footprint.hpp"

#include <set>

/// The files from which a project is built, found with no toolkit or compiler.
namespace orchestrate {

/// Absolute paths, each as the build spells it and as links resolve it. They include files that would be read if they
/// existed. System and toolkit headers are not among them.
struct ProjectInputs {
  /// What compilers and linkers may read.
  std::set<std::string> compiled;
  /// Those, and what a build copies as it is.
  std::set<std::string> packaged;
};

ProjectInputs trace_project_inputs(const Manifest& project, const std::vector<int>& majors,
                                   decltype(trace_footprints)& trace);

/// An editable install runs the tool with this hidden first argument, a project's root and a major.
inline constexpr std::string_view list_inputs_option = "--list-inputs";

/// Its answer: the inputs of that project and of those that it depends on, each ended by NUL.
std::string list_inputs(const fs::path& root, const std::string& major);

} // namespace orchestrate
