#pragma once

#include "rules/context.hpp"

/// A DLL cannot say where its own DLLs are, as an ELF file does by its run paths. So a module that has run paths is
/// loaded by a small Python module of its name, and a library gets a list beside it, which `_files.py` reads.
namespace orchestrate::rules {

/// `file` is where the module would be published. Returns where it must be instead, if it has a loader.
std::string publish_module_loader(Context& context, const std::string& file, const std::vector<RunPath>& run_paths);

void publish_dll_folders(Context& context, const std::string& file, const std::vector<RunPath>& run_paths);

} // namespace orchestrate::rules
