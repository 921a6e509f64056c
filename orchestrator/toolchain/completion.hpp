#pragma once

#include "toolchain/toolkit.hpp"

/// Gives a toolkit the libraries that it lacks, from other places. Its own folders stay first, and nothing comes
/// from another CUDA major.
namespace orchestrate {

/// Whether a header is the core of a toolkit, which no library can stand in for.
bool is_core_header(const std::string& header);

/// Adds those folders of NVIDIA's wheels on `python_path`, and of the conda environment, that hold one of `headers`
/// which the toolkit lacks.
void complete_from_environment(Observer& observer, Toolkit& toolkit, const Strings& headers, const Strings& python_path,
                               Platform platform);

/// Adds all that `toolkit install` put into `additions`, if the toolkit lacks one of `headers`.
void complete_from_additions(Observer& observer, Toolkit& toolkit, const Strings& headers, const fs::path& additions,
                             Platform platform);

} // namespace orchestrate
