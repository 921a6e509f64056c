// The rule for the shared runtime, whose sources the tool embeds from bindings/.

#include "rules/runtime.hpp"

#include "rules/compiling.hpp"

namespace orchestrate::rules {
namespace {

constexpr const char* runtime_module = "_internal/utils";

CompileSettings runtime_settings(Context& context, const std::string& stem) {
  using Optimisation = CompileSettings::Optimisation;
  CompileSettings settings = base_settings(context);
  const bool is_on_every_calls_path = matches("call|direct|scalars|field", stem);
  settings.optimisation = is_on_every_calls_path ? Optimisation::full : Optimisation::light;
  settings.has_exceptions = false;
  // That spares Python.h the wrappers around math.h and stdlib.h.
  settings.has_cxx_library = false;
  settings.binds_eagerly = true;
  settings.include_folders = {{.path = Runtime::include_folder}};
  include_python(context, context.toolchain.compiler(Language::cxx), settings);
  if (context.toolchain.python().has_limited_api()) {
    settings.defines.push_back(limited_api_define());
  }
  return settings;
}

} // namespace

Runtime add_runtime(Context& context) {
  Runtime runtime;
  std::vector<Input> own_headers;
  for (const LiteralPath& header :
       context.publish_resources("bindings/include/", std::string(Runtime::include_folder) + "/")) {
    const std::string name = fs::path(header.text).filename();
    if (name == "tables.h") {
      own_headers.emplace_back(header);
    }
    if (name == "tables.h" || name == "forwarders.h") {
      runtime.headers.emplace_back(header);
    }
  }
  std::vector<LiteralPath> sources;
  for (LiteralPath& file : context.publish_resources("bindings/runtime/", "generated/runtime/")) {
    if (file.text.ends_with(".h")) {
      own_headers.emplace_back(std::move(file));
    } else {
      sources.push_back(std::move(file));
    }
  }
  context.publish_resources("bindings/python/", context.in_package(""));

  Link link = {.subject = runtime_module,
               .product = context.generated_module(runtime_module),
               .output = linked_path(context, runtime_module),
               .settings = {.services = {SystemService::dynamic_loading}}};
  for (const LiteralPath& source : sources) {
    const std::string stem = fs::path(source.text).stem();
    const OutputPath object = add_compile(context, {.subject = "runtime/" + stem,
                                                    .product = link.product,
                                                    .source = source,
                                                    .object = object_path(context, "runtime/" + stem),
                                                    .settings = runtime_settings(context, stem),
                                                    .headers = own_headers,
                                                    .demand = {.time = 3}});
    if (stem == "entry") {
      runtime.entry_object = object;
    } else {
      link.objects.push_back(object);
    }
  }
  context.publish(context.in_package(context.stable_module_file(runtime_module)), add_link(context, link));
  return runtime;
}

} // namespace orchestrate::rules
