#pragma once

#include "manifest/platform.hpp"
#include "support/os/files.hpp"

#include <functional>

/// The steps that every kind of install is made of.
namespace orchestrate {

class Observer;

/// The first of micromamba, mamba and conda that there is, or "".
std::string find_conda(Observer& observer);
/// These lack the packages.
Strings conda_create_command(const std::string& conda, const fs::path& prefix);
Strings pip_install_command(const std::string& python, const fs::path& folder);

/// Shows the command and its output. `alternative` ends the Error if it fails.
void run_fetch(const Strings& argv, const char* alternative);
/// The same for one of this folder's scripts.
void run_fetch_script(const std::string& python, const std::string& name, const Strings& arguments,
                      const char* alternative);

/// Unpacks a platform's wheels, and those that they need there, or only their headers; see fetch_wheels.py.
enum class WheelParts { headers, all };
void fetch_wheels(const std::string& python, Platform platform, WheelParts parts, const Strings& requirements,
                  const fs::path& folder);

/// In one step where the file system can. `fresh` is left with the old contents, or gone.
void replace_folder(const fs::path& folder, const fs::path& fresh);
/// Has `fill` fill a new folder beside `folder`, and then puts that in its place. After a failure nothing has changed.
void fill_anew(const fs::path& folder, const std::function<void(const fs::path& fresh)>& fill);

} // namespace orchestrate
