#pragma once

#include "engine/action.hpp"
#include "engine/artifacts.hpp"

/// A confined command gets no mount, and none of the tool's variables. It starts in a folder that holds a copy of each
/// source among its inputs, at the path that follows the mount's name. It may write any files to a second folder, and
/// its one output is the pack of them.
namespace orchestrate::confinement {

/// In an argument, this stands for the absolute path of the scratch folder.
inline constexpr const char* scratch_word = "{scratch}";
/// Below the scratch folder.
inline constexpr const char* working_folder = "work";
inline constexpr const char* output_folder = "out";

/// Makes those two folders.
void prepare(const Action& action, const Artifacts& artifacts, const fs::path& scratch);
/// Turns a process that would start in the scratch folder into a confined one.
os::Command confined(os::Command process);
/// Writes the action's output.
void pack_outputs(const Action& action, const fs::path& scratch);

/// The content of each file of a pack, by its path below the output folder.
std::map<std::string, std::string> unpack(const std::string& pack);

} // namespace orchestrate::confinement
