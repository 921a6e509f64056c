#include "rules/bindings.hpp"

#include "bindgen/emit/generate.hpp"
#include "support/error.hpp"

namespace orchestrate {
namespace {

const Strings table_flags = {"-std=c++17", "-fvisibility=hidden", "-fno-exceptions", "-Igenerated/include"};
constexpr const char* tables_header = "generated/include/orchestrate/tables.h";
constexpr const char* forwarders_header = "generated/include/orchestrate/forwarders.h";
constexpr const char* entry_object = "objects/runtime/entry.o";

bool is_all_from_toolkit(const Recipe& recipe) {
  return std::ranges::all_of(recipe.headers,
                             [&](const auto& header) { return contains(recipe.toolkit_headers, header); });
}

void add_include_flags(std::span<const Recipe> libraries, const std::string& mount, Strings& flags) {
  for (const auto& recipe : libraries) {
    for (const auto& folder : recipe.include_dirs) {
      append_unique(flags, "-I" + Planner::under_mount(mount, folder));
    }
  }
  // Only for quoted includes, so that a file called `version` or `memory` shadows nothing.
  if (!std::ranges::all_of(libraries, is_all_from_toolkit)) {
    append(flags, {"-iquote", mount});
  }
}

/// Patterns for the files whose declarations are bound: by default the listed headers and whatever
/// they include from the project, apart from other libraries' headers.
Strings own_files(const Planner& planner, const Recipe& recipe) {
  Strings patterns;
  const auto literally = [](const std::string& path) { return replace_all(replace_all(path, "[", "[[]"), "|", "?"); };
  for (const auto& pattern : recipe.declared_in) {
    patterns.push_back("*/" + pattern);
  }
  for (const auto& header : recipe.headers) {
    patterns.push_back((header.starts_with('/') ? "" : "*/") + literally(header));
  }
  if (recipe.declared_in.empty() && !is_all_from_toolkit(recipe)) {
    for (const auto& other : planner.libraries()) {
      for (const auto& header : other.name == recipe.name || is_all_from_toolkit(other) ? Strings() : other.headers) {
        patterns.push_back("!*/" + literally(header));
      }
    }
    patterns.push_back(fmt::format("{}/*", project_mount));
    for (const auto& folder : recipe.include_dirs) {
      if (folder.starts_with('/') && !folder.starts_with("/usr/")) {
        patterns.push_back(literally(Planner::in_project(folder)) + "/*");
      }
    }
  }
  return patterns;
}

/// The host compiler's view of the system, with clang's own headers in place of the compiler's.
Strings system_flags(Planner& planner) {
  const Compiler& compiler = planner.host.cxx;
  const fs::path bundled = fs::path(planner.host.scanner).parent_path().parent_path() / "lib/orchestrate/include";
  planner.graph.mounts["clang"] = planner.observer.is_directory(bundled) ? bundled.string() : ORCHESTRATE_CLANG_HEADERS;
  Strings flags = {"-nostdinc"};
  for (size_t i = 0; i < compiler.flags.size(); ++i) {
    if (matches("-D|-U|-I|-include|-imacros", compiler.flags[i]) && i + 1 < compiler.flags.size()) {
      append(flags, {compiler.flags[i], compiler.flags[i + 1]});
      ++i;
    } else if (matches("-[DUI]*|-f*signed-char|-fshort-enums|-fpack-struct*", compiler.flags[i])) {
      flags.push_back(compiler.flags[i]);
    }
  }
  const Strings users = folders_searched(flags);
  for (const auto& folder : compiler.include_dirs) {
    const bool is_builtin = planner.observer.is_file(planner.graph.real_path(folder) + "/stdarg.h");
    if (!contains(users, folder)) {
      append(flags, {"-isystem", is_builtin ? "clang" : folder});
    }
  }
  return flags;
}

std::string add_scan(Planner& planner, const Recipe& recipe, const std::string& name) {
  const std::string source = fmt::format("scanned/{}.cpp", name);
  std::string output = fmt::format("scanned/{}.msgpack", name);
  planner.graph.literals[source] = emit::includes(recipe);
  Action action = {"scan " + name,
                   planner.host.scanner_identity,
                   {source},
                   {output},
                   {planner.host.scanner, source, output, Action::depfile}};
  append(action.argv, own_files(planner, recipe));
  append(action.argv, {"--", "-std=c++17", "-w", "-fretain-comments-from-system-headers",
                       fmt::format("-DORCHESTRATE_CUDA_MAJOR={}", planner.toolkit.major)});
  append(action.argv, header_flags(planner, {&recipe, 1}));
  append(action.argv, system_flags(planner));
  // The compiler's folders already hold what these say.
  action.environment = {{"CPATH", ""}, {"CPLUS_INCLUDE_PATH", ""}};
  action.reports = Action::Reports::depfile;
  action.search_dirs = folders_searched(action.argv);
  action.shows_command = false;
  action.cost = 5;
  planner.graph.actions.push_back(std::move(action));
  return output;
}

/// Scans a library, and adds the action that writes each of `files` from its model.
void add_generator(Planner& planner, const Recipe& recipe, const std::string& verb,
                   const std::map<std::string, emit::File>& files, const std::string& package = "") {
  Action action = {
      verb + " " + recipe.name, planner.host.generator_identity, {add_scan(planner, recipe, recipe.name)}, {}};
  if (!recipe.variant_define.empty()) {
    Recipe variant = recipe;
    variant.defines.push_back(recipe.variant_define);
    action.inputs.push_back(add_scan(planner, variant, recipe.name + "-variant"));
  }
  action.ingredients.push_back({"recipe of " + recipe.name, recipe.fingerprint});
  action.ingredients.push_back({"package", package});
  for (const auto& file : files) {
    action.outputs.push_back(file.first);
  }
  action.most_threads = static_cast<unsigned>(files.size());
  action.function = [recipe, files, package, scans = action.inputs, major = planner.toolkit.major](const Files& inputs,
                                                                                                   unsigned threads) {
    emit::Request request = {
        .recipe = recipe, .cuda_major = major, .package = package, .scan = inputs.at(scans[0]), .threads = threads};
    if (scans.size() > 1) {
      request.variant_scan = inputs.at(scans[1]);
    }
    std::vector<emit::File> kinds;
    for (const auto& file : files) {
      kinds.push_back(file.second);
    }
    Strings texts = emit::generate(request, kinds);
    Files outputs;
    for (const auto& file : files) {
      outputs.emplace(file.first, std::move(texts[outputs.size()]));
    }
    return outputs;
  };
  planner.graph.actions.push_back(std::move(action));
}

void plan_runtime(Planner& planner) {
  if (!planner.host.is_outline) {
    require_python_headers(planner.observer, planner.host.python);
  }
  Strings headers = planner.add_resources("bindings/include/", "generated/include/");
  std::erase_if(headers, [](const auto& path) { return path != tables_header; });
  const Strings files = planner.add_resources("bindings/runtime/", "generated/runtime/");
  std::ranges::copy_if(files, std::back_inserter(headers), [](const auto& path) { return path.ends_with(".h"); });
  planner.add_resources("bindings/python/", planner.in_package(""));

  Strings objects;
  for (const fs::path source : files) {
    if (source.extension() != ".cpp") {
      continue;
    }
    const std::string name = source.stem();
    Strings flags = table_flags;
    // Leaving the C++ library out spares Python.h the wrappers around math.h and stdlib.h.
    append(flags, {"-Ipython", "-nostdinc++", "-fno-rtti", "-fno-plt",
                   matches("call|direct|scalars|field", name) ? "-O2" : "-O1"});
    if (!planner.host.python.free_threaded) {
      flags.emplace_back("-DPy_LIMITED_API=0x030b0000");
    }
    objects.push_back(planner.add_compile(
        planner.host.cxx, {"runtime/" + name, source, fmt::format("objects/runtime/{}.o", name), headers, flags, 3}));
  }
  std::erase(objects, entry_object);
  planner.add_link("runtime", "modules/_internal/utils.so", objects, {"-ldl"});
  planner.graph.published[planner.in_package(planner.stable_module_file("_internal/utils"))] =
      "modules/_internal/utils.so";
}

void plan_library(Planner& planner, const Recipe& recipe) {
  const std::string& name = recipe.name;
  const std::string package = planner.manifest.package;
  for (const auto& prefix : recipe.prefixes) {
    if (!is_identifier(prefix + "_")) {
      planner.graph.warnings.push_back(
          recipe.location.describe(fmt::format("no C name can start with the prefix '{}'", prefix)));
    }
  }
  const std::map<std::string, emit::File> files = {
      {fmt::format("generated/_internal/{}.cpp", name), emit::File::loader_source},
      {fmt::format("generated/cy{}.cpp", name), emit::File::cy_source},
      {fmt::format("generated/{}.cpp", name), emit::File::lowpp_source},
      {planner.in_package(fmt::format("cy{}.pxd", name)), emit::File::cy_declarations},
      {planner.in_package(fmt::format("cy{}.h", name)), emit::File::cy_header},
      {planner.in_package(fmt::format("{}_pybind11.h", name)), emit::File::pybind11_header},
      {planner.in_package(fmt::format("{}.pyi", name)), emit::File::lowpp_stub},
  };
  add_generator(planner, recipe, "generate", files, package);
  for (const auto& file : files) {
    planner.graph.published[file.first] = file.first;
  }
  planner.publish_text(planner.in_package(fmt::format("_internal/{}.pyi", name)), emit::loader_stub());
  planner.publish_text(planner.in_package(fmt::format("cy{}.pyi", name)), emit::cy_stub());

  for (const std::string& module : {name, "cy" + name, "_internal/" + name}) {
    Strings flags = table_flags;
    // The code only forwards arguments, which deeper optimisation would not make faster.
    append(flags, {"-Og", "-w", "-pipe"});
    append(flags, header_flags(planner, {&recipe, 1}));
    const std::string object = planner.add_compile(planner.host.cxx, {module,
                                                                      fmt::format("generated/{}.cpp", module),
                                                                      fmt::format("objects/{}.o", module),
                                                                      {tables_header, forwarders_header},
                                                                      flags,
                                                                      module.starts_with("_internal/") ? 2 : 8});
    const std::string output = fmt::format("modules/{}.so", module);
    planner.add_link(module, output, {object, entry_object});
    planner.graph.published[planner.in_package(planner.stable_module_file(module))] = output;
    planner.graph.targets[name].push_back(output);
  }
}

} // namespace

Strings needed_toolkit_headers(Observer& observer, const Manifest& manifest, int major) {
  Strings headers;
  for (const auto& recipe : manifest.libraries.at(major)) {
    for (const auto& header : recipe.toolkit_headers) {
      if (std::ranges::none_of(recipe.include_dirs,
                               [&](const auto& folder) { return observer.is_file(manifest.root / folder / header); })) {
        append_unique(headers, header);
      }
    }
  }
  return headers;
}

Strings header_flags(const Planner& planner, std::span<const Recipe> libraries) {
  Strings flags;
  add_include_flags(libraries, project_mount, flags);
  for (const auto& dependency : planner.dependencies) {
    add_include_flags(dependency.manifest->libraries.at(planner.toolkit.major), dependency.mount, flags);
  }
  for (const auto& folder : planner.toolkit_includes()) {
    flags.push_back("-I" + folder);
  }
  return flags;
}

void plan_bindings(Planner& planner) {
  plan_runtime(planner);
  for (const auto& recipe : planner.libraries()) {
    plan_library(planner, recipe);
  }
}

void plan_stand_ins(Planner& planner) {
  planner.add_resources("stubs/", "stand-ins/");
  for (const auto& recipe : planner.libraries()) {
    const std::string source = fmt::format("generated/stand-ins/{}.cpp", recipe.name);
    add_generator(planner, recipe, "generate stand-in", {{source, emit::File::stand_in_source}});
    Strings flags = {"-std=c++17", "-w", "-fno-exceptions", "-Istand-ins"};
    append(flags, header_flags(planner, {&recipe, 1}));
    const std::string label = "stand-in " + recipe.name;
    const std::string object = planner.add_compile(
        planner.host.cxx,
        {label, source, fmt::format("objects/stand-ins/{}.o", recipe.name), {"stand-ins/stand_in.h"}, flags});
    // No soname is set, so that the stand-in never answers for the real library.
    const std::string output = "stand-ins/" + recipe.sonames[0];
    planner.add_link(label, output, {object}, {"-Wl,-Bsymbolic"}, true);
    planner.graph.published[output] = output;
  }
}

std::string description_path(const std::string& library) { return fmt::format("descriptions/{}.json", library); }

void plan_descriptions(Planner& planner) {
  for (const auto& recipe : planner.libraries()) {
    add_generator(planner, recipe, "describe", {{description_path(recipe.name), emit::File::description}});
  }
}

} // namespace orchestrate
