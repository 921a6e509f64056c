#pragma once

#include "bindgen/model/evidence.hpp"

/// The one guess that corrupts memory when it is wrong: that a pointer receives a single value on the host.
namespace orchestrate::propose {

/// What that guess would rest on, or "" if there is any doubt. `evidence` is for each of the function's parameters.
std::string reason_for_output(const model::Function& function, size_t position,
                              const std::vector<model::Evidence>& evidence);

/// Whether a name such as `numItems` or `len` says how many there are of something.
bool names_a_count(const std::string& name);

/// Whether a name such as `widths` says that there are several. `flags` and `nbytes` do not.
bool names_several(const std::string& name);

bool name_has_any(const std::string& name, const std::string& word_pattern);

} // namespace orchestrate::propose
