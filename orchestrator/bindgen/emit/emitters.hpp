#pragma once

#include <string>

namespace orchestrate::model {
struct Library;
}
namespace orchestrate::surface {
struct Module;
}

/// Each emitter writes one file's text, the same bytes for the same input. Only the files that must name the
/// Python package are told it, so compiled layers are shared between projects.
namespace orchestrate::emit {

// These keep C's names and calling convention, so they are the same under any surface.
std::string loader_source(const model::Library& library);
std::string needed_symbols(const model::Library& library);
std::string cy_source(const model::Library& library);
std::string cy_declarations(const model::Library& library);
std::string cy_header(const model::Library& library, const std::string& package);
std::string stand_in_source(const model::Library& library);

// These show Python's view.
std::string lowpp_source(const surface::Module& module);
std::string lowpp_stub(const surface::Module& module);
std::string pybind11_header(const surface::Module& module, const std::string& package);
std::string description(const surface::Module& module);
std::string reference_page(const surface::Module& module);
std::string reference_names(const surface::Module& module);

} // namespace orchestrate::emit
