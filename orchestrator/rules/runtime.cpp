// The rule for the shared runtime, whose sources the tool embeds from bindings/.

#include "rules/runtime.hpp"

#include "rules/compiling.hpp"
#include "rules/runtime_need.hpp"
#include "support/resources.hpp"

#include <map>

namespace orchestrate::rules {
namespace {

// The sources are compiled as a few units, because reading Python.h is most of the time that each would take alone.
constexpr const char* entry_unit = "entry";     ///< linked into each generated module, and not into the runtime's own
constexpr const char* quick_unit = "quick";     ///< on the path of every call
constexpr const char* general_unit = "general"; ///< the rest

std::string unit_of(const fs::path& source) {
  const std::string stem = source.stem();
  if (stem == entry_unit) {
    return entry_unit;
  }
  return matches("arrays|call|direct|scalars|field", stem) ? quick_unit : general_unit;
}

CompileSettings runtime_settings(Context& context, const Runtime& runtime, const std::string& unit) {
  using Optimisation = CompileSettings::Optimisation;
  CompileSettings settings = base_settings(context);
  // Deeper optimisation would add a sixth to a cold build, and take at most 50 ns from a call, on the general path.
  settings.optimisation = unit == quick_unit ? Optimisation::light : Optimisation::least;
  settings.has_exceptions = false;
  // That spares Python.h the wrappers around math.h and stdlib.h.
  settings.has_cxx_library = false;
  settings.binds_eagerly = true;
  settings.needs_exact_arithmetic = true;
  settings.is_generated = true;
  settings.include_folders = {{.path = Runtime::include_folder}};
  include_python(context, context.toolchain.compiler(Language::cxx), settings);
  keep_to_limited_api(context, settings);
  append(settings.defines, runtime.defines);
  return settings;
}

/// Returns those that the runtime's own sources include.
std::vector<Input> publish_headers(Context& context, Runtime& runtime) {
  std::vector<Input> own_headers;
  for (const LiteralPath& header :
       context.publish_resources("bindings/include/", std::string(Runtime::include_folder) + "/")) {
    const std::string name = fs::path(header.text).filename();
    if (matches("tables.h|linkage.h|assembly.h|region.h", name) || header.text.starts_with(limited_api_folder)) {
      own_headers.emplace_back(header);
    }
    if (matches("tables.h|linkage.h|assembly.h|forwarders.h|catching.h", name)) {
      runtime.headers.emplace_back(header);
    }
  }
  return own_headers;
}

/// `name` is that of the runtime's module, if there is one.
void publish_python_files(Context& context, const std::optional<std::string>& name) {
  constexpr std::string_view folder = "bindings/python/";
  constexpr const char* in_every_package = "__init__.pxd|_internal/__init__.py|_internal/_choose.py";
  const std::string usual = usual_runtime_name;
  for (const auto& [resource, content] : resources()) {
    if (!resource.starts_with(folder)) {
      continue;
    }
    std::string path(resource.substr(folder.size()));
    std::string text(content);
    if (name && name != usual) {
      path = replace_all(path, "/" + usual + ".", "/" + *name + ".");
      text = replace_all(text, fmt::format("from . import {}\n", usual),
                         fmt::format("from . import {} as {}\n", *name, usual));
    }
    if (name || matches(in_every_package, path)) {
      context.publish_text(context.in_package(path), std::move(text));
    }
  }
}

void add_runtime_module(Context& context, const std::string& module, std::vector<Input> headers, Runtime& runtime) {
  std::map<std::string, std::string> unit_texts;
  for (LiteralPath& file : context.publish_resources("bindings/runtime/", "generated/runtime/")) {
    if (const fs::path path = file.text; path.extension() == ".cpp") {
      unit_texts[unit_of(path)] += fmt::format("#include \"{}\"\n", path.filename().string());
    }
    headers.emplace_back(std::move(file));
  }
  Link link = {.subject = module,
               .product = context.generated_module(module),
               .output = linked_path(context, module),
               .settings = {.services = {SystemService::dynamic_loading}},
               .python_api = Link::PythonApi::limited};
  for (const auto& [unit, text] : unit_texts) {
    const LiteralPath source = context.publish_text("generated/runtime/" + unit + "_unit.cpp", text);
    const OutputPath object = add_compile(context, {.subject = "runtime/" + unit,
                                                    .product = link.product,
                                                    .source = source,
                                                    .object = object_path(context, "runtime/" + unit),
                                                    .settings = runtime_settings(context, runtime, unit),
                                                    .headers = headers,
                                                    .demand = {.time = unit == entry_unit ? 1 : 10}});
    if (unit == entry_unit) {
      runtime.entry_object = object;
    } else {
      link.objects.push_back(object);
    }
  }
  context.publish(context.in_package(context.stable_module_file(module)), add_link(context, link));
}

} // namespace

Runtime add_runtime(Context& context, const std::vector<Target>& targets) {
  Runtime runtime;
  std::vector<Input> headers = publish_headers(context, runtime);
  const std::optional<std::string> name = runtime_name(context.observer, context.manifest, context.major(), targets);
  if (!context.manifest.package.empty()) {
    publish_python_files(context, name);
  }
  if (!name) {
    return runtime;
  }
  if (name != usual_runtime_name) {
    runtime.defines = {fmt::format("ORCHESTRATE_RUNTIME=\"{}\"", *name),
                       "ORCHESTRATE_RUNTIME_INIT=" + init_function_of(*name)};
  }
  add_runtime_module(context, "_internal/" + *name, std::move(headers), runtime);
  return runtime;
}

} // namespace orchestrate::rules
