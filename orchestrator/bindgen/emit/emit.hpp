#pragma once

#include "bindgen/emit/generate.hpp"
#include "bindgen/surface/model.hpp"

/// Each emitter turns the model into one file's text, the same bytes for the same model. Only the
/// files that must name the Python package are told it, so compiled layers are shared between
/// projects.
namespace orchestrate::emit {

std::string loader_source(const model::Library& library);
std::string cy_source(const model::Library& library);
std::string lowpp_source(const model::Library& library);

std::string cy_declarations(const model::Library& library);
std::string cy_header(const model::Library& library, const std::string& package);
std::string pybind11_header(const model::Library& library, const std::string& package);

std::string lowpp_stub(const model::Library& library);

/// A library that exports the same symbols and only reports its calls.
std::string stand_in_source(const model::Library& library);

/// The API and its coverage, as JSON.
std::string description(const model::Library& library);

} // namespace orchestrate::emit
