#pragma once

#include "bindgen/emit/stub_types.hpp"

namespace orchestrate::emit {

/// The signatures that together allow a function's calls, each as "(parameters) -> result". The shortest call is first.
Strings overloads(const surface::Function& function, const StubTypes& types);

} // namespace orchestrate::emit
