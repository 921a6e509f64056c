#pragma once

#include "bindgen/emit/generate.hpp"
#include "rules/context.hpp"

namespace orchestrate::rules {

struct GeneratedFile {
  emit::File kind;
  OutputPath path;
};

/// What the scanner writes, in a graph that has the library's generation.
OutputPath scan_output(const std::string& library);

/// Scans a library's headers, and adds one action with that label which writes all of `files`. A graph can do this
/// once for each library.
void add_generation(Context& context, const Recipe& recipe, const std::string& label,
                    const std::vector<GeneratedFile>& files);

} // namespace orchestrate::rules
