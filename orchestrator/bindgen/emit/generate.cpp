// Builds a library's model, and hands it to the emitter of each file that is asked for.

#include "bindgen/emit/generate.hpp"

#include "bindgen/emit/emit.hpp"
#include "support/parallel.hpp"

namespace orchestrate::emit {
namespace {

std::string text_of(File file, const model::Library& library, const std::string& package) {
  switch (file) {
  case File::loader_source: return loader_source(library);
  case File::cy_source: return cy_source(library);
  case File::lowpp_source: return lowpp_source(library);
  case File::cy_declarations: return cy_declarations(library);
  case File::cy_header: return cy_header(library, package);
  case File::pybind11_header: return pybind11_header(library, package);
  case File::lowpp_stub: return lowpp_stub(library);
  case File::stand_in_source: return stand_in_source(library);
  case File::description: return description(library);
  }
  return {};
}

} // namespace

std::vector<std::string> generate(const Request& request, const std::vector<File>& files) {
  std::optional<c::Declarations> variant;
  if (request.variant_scan) {
    variant = c::deserialize(*request.variant_scan);
  }
  const model::Library library =
      model::build(request.recipe, request.cuda_major, c::deserialize(request.scan), variant ? &*variant : nullptr);
  Strings texts(files.size());
  for_each_index(files.size(), request.threads,
                 [&](size_t index) { texts[index] = text_of(files[index], library, request.package); });
  return texts;
}

} // namespace orchestrate::emit
