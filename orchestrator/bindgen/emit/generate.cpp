// Builds a library's model and its Python surface, and hands them to the emitter of each file that is asked for.

#include "bindgen/emit/generate.hpp"

#include "bindgen/emit/emitters.hpp"
#include "bindgen/model/library.hpp"
#include "bindgen/surface/module.hpp"
#include "support/parallel.hpp"

namespace orchestrate::emit {
namespace {

std::string text_of(File file, const surface::Module& module, const std::string& package) {
  const model::Library& library = module.library;
  switch (file) {
  case File::loader_source: return loader_source(library);
  case File::needed_symbols: return needed_symbols(library);
  case File::warnings: return join(library.warnings, "\n");
  case File::cy_source: return cy_source(library);
  case File::lowpp_source: return lowpp_source(module);
  case File::cy_declarations: return cy_declarations(library);
  case File::cy_header: return cy_header(library, package);
  case File::pybind11_header: return pybind11_header(module, package);
  case File::lowpp_stub: return lowpp_stub(module);
  case File::stand_in_source: return stand_in_source(library);
  case File::description: return description(module);
  case File::reference_page: return reference_page(module);
  case File::reference_names: return reference_names(module);
  }
  return {};
}

} // namespace

std::string supplement_module(const Recipe& recipe) {
  return recipe.supplement.empty() ? "" : "_supplement_of_" + recipe.name;
}

std::vector<std::string> generate(const Request& request, const std::vector<File>& files) {
  std::optional<c::Declarations> variant;
  if (request.variant_scan) {
    variant = c::deserialize(*request.variant_scan);
  }
  c::Declarations declarations = c::deserialize(request.scan);
  model::Library library =
      model::build(request.recipe, request.cuda_major, declarations, variant ? &*variant : nullptr);
  if (!request.recipe.keeps_comments) {
    model::forget_comments(library, declarations);
  }
  const surface::Module module = surface::build(library);
  Strings texts(files.size());
  for_each_index(files.size(), request.threads,
                 [&](size_t index) { texts[index] = text_of(files[index], module, request.package); });
  return texts;
}

} // namespace orchestrate::emit
