// The rule for a library: generate the lowpp module, the cy layer and the loader, and compile each.

#include "rules/bindings.hpp"

#include "rules/compiling.hpp"
#include "rules/generation.hpp"
#include "rules/library_headers.hpp"
#include "rules/steps.hpp"
#include "support/resources.hpp"

namespace orchestrate::rules {
namespace {

struct Layer {
  /// Its place in the generated package, without an ending.
  std::string path;
  emit::File source_kind;
  int compile_time = 0;

  OutputPath source() const { return {fmt::format("generated/{}.cpp", path)}; }
};

void warn_of_doubtful_keys(Context& context, const Recipe& recipe) {
  const auto warn = [&](const std::string& text) { context.result.warnings.push_back(recipe.location.describe(text)); };
  for (const auto& prefix : recipe.prefixes) {
    if (!is_identifier(prefix + "_")) {
      warn(fmt::format("no C name can start with the prefix '{}'", prefix));
    }
  }
  if (recipe.lacks_soname) {
    warn("every call will raise until `soname` is the name of the library's file, such as \"libwidget.so.1\"");
  }
  if (!recipe.known_majors.empty() && !contains(recipe.known_majors, context.major())) {
    warn(fmt::format("the recipe was not written for CUDA {}; check its `soname` and its rules, and then add that "
                     "major to its `known-majors`",
                     context.major()));
  }
}

void add_layer(Context& context, const Recipe& recipe, const Runtime& runtime, const Layer& layer) {
  const std::string module = context.generated_module(layer.path);
  CompileSettings settings = library_settings(context, recipe);
  settings.include_folders.insert(settings.include_folders.begin(), {.path = Runtime::include_folder});
  Compile compile = {.subject = layer.path,
                     .product = module,
                     .source = layer.source(),
                     .object = object_path(context, layer.path),
                     .settings = std::move(settings),
                     .headers = runtime.headers,
                     .demand = {.time = layer.compile_time}};
  offer_step_files(context, steps_of_libraries({&recipe, 1}), compile.headers, compile.offered);
  const OutputPath object = add_compile(context, compile);
  const OutputPath linked = add_link(context, {.subject = layer.path,
                                               .product = module,
                                               .objects = {object, runtime.entry_object},
                                               .output = linked_path(context, layer.path),
                                               .python_api = Link::PythonApi::limited});
  const std::string file = context.in_package(context.stable_module_file(layer.path));
  context.publish(file, linked);
  // A header's inline functions may need it.
  if (const auto& fetched = context.toolchain.compiler(Language::cxx).fetched; fetched && !fetched->has_cxx_library) {
    context.result.binaries.push_back({.name = module, .path = file, .lacks_cxx_library = true});
  }
  context.result.targets[recipe.name].emplace_back(linked);
}

} // namespace

void add_bindings(Context& context, const Recipe& recipe, const Runtime& runtime) {
  warn_of_doubtful_keys(context, recipe);
  const std::string& name = recipe.name;
  const std::vector<Layer> layers = {
      {.path = name, .source_kind = emit::File::lowpp_source, .compile_time = 8},
      {.path = "cy" + name, .source_kind = emit::File::cy_source, .compile_time = 8},
      {.path = "_internal/" + name, .source_kind = emit::File::loader_source, .compile_time = 2}};

  std::vector<GeneratedFile> files;
  for (const Layer& layer : layers) {
    files.push_back({.kind = layer.source_kind, .path = layer.source()});
  }
  files.push_back({.kind = emit::File::lowpp_stub, .path = {context.in_package(name + ".pyi")}});
  files.push_back({.kind = emit::File::cy_declarations, .path = {context.in_package("cy" + name + ".pxd")}});
  files.push_back({.kind = emit::File::cy_header, .path = {context.in_package("cy" + name + ".h")}});
  files.push_back({.kind = emit::File::pybind11_header, .path = {context.in_package(name + "_pybind11.h")}});
  if (recipe.target) {
    files.push_back({.kind = emit::File::needed_symbols, .path = {needed_symbols_file(name)}});
  }
  for (const GeneratedFile& file : files) {
    context.publish(file.path.text, file.path);
  }
  files.push_back({.kind = emit::File::warnings, .path = {fmt::format("generated/{}.warnings", name)}});
  context.result.warning_files.push_back({.start = recipe.location.describe(""), .file = files.back().path});
  add_generation(context, recipe, "generate " + name, files);
  context.publish_text(context.in_package("_internal/" + name + ".pyi"), emit::loader_stub());
  context.publish_text(context.in_package("cy" + name + ".pyi"), emit::cy_stub());
  if (!recipe.supplement.empty()) {
    context.publish_text(context.in_package(fmt::format("_internal/{}.py", emit::supplement_module(recipe))),
                         std::string(resources().at(recipe.supplement)));
  }

  for (const Layer& layer : layers) {
    add_layer(context, recipe, runtime, layer);
  }
}

} // namespace orchestrate::rules
