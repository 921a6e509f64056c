#include "rules/extensions.hpp"

#include "rules/bindings.hpp"
#include "rules/bundles.hpp"
#include "rules/cuda.hpp"
#include "rules/python_steps.hpp"
#include "rules/site.hpp"
#include "support/error.hpp"

namespace orchestrate {
namespace {

constexpr const char* guard_source = "generated/tools/guard.cpp";
constexpr const char* precompiled_text = "#include <pybind11/pybind11.h>\n";

std::string last_part(const Module& module) { return module.name.substr(module.name.rfind('.') + 1); }

/// One file name for each path.
std::string object_name(const std::string& source) {
  return replace_all(replace_all(replace_all(source, "+", "++"), "-", "+-"), "/", "-");
}

class ExtensionPlanner {
public:
  explicit ExtensionPlanner(Planner& planner) : planner_(planner) {}

  void add(const Module& module) {
    const Extension& settings = *module.settings;
    std::optional<CudaPlanner> cuda;
    if (module.has_source(".cu")) {
      if (!nvcc_) {
        nvcc_ = planner_.host.is_outline ? Nvcc{.host = planner_.host.cxx}
                                         : probe_nvcc(planner_.observer, planner_.toolkit);
      }
      cuda.emplace(planner_, *nvcc_, module);
    }
    Strings objects;
    Strings device_objects;
    for (const auto& source : module.sources) {
      Planner::Compile compile = describe_compile(module, source);
      if (source.ends_with(".cu")) {
        device_objects.push_back(objects.emplace_back(cuda->add_compile(compile)));
      } else {
        objects.push_back(planner_.add_compile(source.ends_with(".c") ? c_compiler() : planner_.host.cxx, compile));
      }
    }
    if (cuda && settings.relocatable_device_code) {
      objects.push_back(cuda->add_device_link(device_objects));
    }
    objects.push_back(add_guard(module));

    const std::string output = fmt::format("modules/extensions/{}.so", module.name);
    planner_.add_link(module.name, output, objects, link_flags(module));
    planner_.graph.targets[module.name].push_back(output);
    const std::string file = settings.limited_api ? planner_.stable_module_file(module.path())
                                                  : module.path() + planner_.host.python.extension_suffix;
    if (planner_.graph.published.contains("site/" + planner_.stable_module_file(module.path())) ||
        !planner_.graph.published.emplace("site/" + file, output).second) {
      settings.location.fail(fmt::format("{} is the name of a generated module; choose another", module.name));
    }
  }

private:
  const Compiler& c_compiler() {
    if (!c_compiler_) {
      c_compiler_ = planner_.host.is_outline ? planner_.host.cxx : probe_compiler(planner_.observer, Language::c);
    }
    return *c_compiler_;
  }

  /// Mounts a folder of an installed package, and returns the flag that includes from it.
  std::string include_from_package(const Module& module, const std::string& folder) {
    const std::string real = find_in_packages(planner_, folder);
    const std::string& python = planner_.host.python.executable;
    if (real.empty()) {
      throw Error("{} needs {}, which {} does not have; run `{} -m pip install {}`", module.name, folder, python,
                  python, folder.substr(0, folder.find('/')));
    }
    const std::string mount = "package-" + replace_all(folder, "/", "-");
    planner_.graph.mounts[mount] = real;
    return "-I" + mount;
  }

  Strings search_flags(const Module& module) {
    Strings flags = {"-Isite", "-Igenerated/include", "-Ipython"};
    for (const auto& folder : module.settings->include_dirs) {
      flags.insert(flags.end() - 3, "-I" + Planner::in_project(folder));
    }
    for (const auto& folder : module.settings->package_include_dirs) {
      flags.push_back(include_from_package(module, folder));
    }
    if (!find_in_packages(planner_, "pybind11/include").empty() ||
        std::ranges::any_of(module.sources, [&](auto& source) {
          return mentions_pybind11(planner_.observer, planner_.manifest, source);
        })) {
      flags.push_back(include_from_package(module, "pybind11/include"));
    }
    for (const auto& dependency : planner_.dependencies) {
      flags.push_back("-I" + dependency.site);
    }
    append(flags, header_flags(planner_, planner_.libraries()));
    return flags;
  }

  Planner::Compile describe_compile(const Module& module, const std::string& source) {
    const Extension& settings = *module.settings;
    const bool is_c = source.ends_with(".c");
    const bool is_cython = source.ends_with(".pyx");
    Planner::Compile compile = {module.name + " " + source,
                                is_cython ? add_cythonize(planner_, module, source) : Planner::in_project(source),
                                fmt::format("objects/{}/{}.o", module.name, object_name(source)),
                                {},
                                search_flags(module),
                                20};
    compile.offered = planner_.published_matching("site/*.h|generated/include/*");
    append(compile.flags, {is_c ? "-std=gnu11" : "-std=c++17", "-O2", "-fvisibility=hidden",
                           fmt::format("-DORCHESTRATE_PACKAGE={}", planner_.manifest.package)});
    if (settings.limited_api && !planner_.host.python.free_threaded) {
      compile.flags.emplace_back("-DPy_LIMITED_API=0x030b0000");
    }
    for (const auto& define : settings.defines) {
      compile.flags.push_back("-D" + define);
    }
    append(compile.flags, is_c ? settings.c_flags : settings.flags);

    if (is_cython) {
      const std::string own = source_folder(planner_.observer, planner_.manifest);
      append(compile.flags,
             {"-iquote", Planner::in_project(fs::path(source).parent_path()), "-iquote", Planner::in_project(own)});
    } else if (!is_c && !source.ends_with(".cu") && settings.precompile && planner_.graph.launcher.empty() &&
               mentions_pybind11(planner_.observer, planner_.manifest, source)) {
      use_precompiled_header(compile);
    }
    // The guard takes the init function's place, and calls it under this name.
    compile.flags.push_back(fmt::format("-DPyInit_{}=orchestrate_module_init", last_part(module)));
    return compile;
  }

  /// Sources with the same flags share one. Launchers cannot cache compiles that use it.
  void use_precompiled_header(Planner::Compile& compile) {
    const std::string name = "pybind11-" + digest_of_fields(compile.flags).substr(0, 8);
    const std::string header = fmt::format("generated/precompiled/{}.h", name);
    const std::string output = header + (planner_.host.cxx.is_clang ? ".pch" : ".gch");
    if (!planner_.graph.literals.contains(header)) {
      planner_.publish_text(header, precompiled_text);
      Strings flags = compile.flags;
      append(flags, planner_.host.cxx.is_clang ? Strings{"-Xclang", "-fno-pch-timestamp"} : Strings());
      append(flags, {"-x", "c++-header"});
      planner_.add_compile(planner_.host.cxx, {name, header, output, {}, flags, 30});
    }
    append(compile.inputs, {header, output});
    append(compile.flags, {"-include", header});
  }

  std::string add_guard(const Module& module) {
    planner_.add_resources("bindings/tools/", "generated/tools/");
    Strings flags = {"-Ipython",
                     "-nostdinc++",
                     "-fno-exceptions",
                     "-DORCHESTRATE_MODULE=" + module.name,
                     "-DORCHESTRATE_PACKAGE=" + planner_.manifest.package,
                     "-DORCHESTRATE_INIT=PyInit_" + last_part(module)};
    return planner_.add_compile(
        planner_.host.cxx,
        {module.name + " guard", guard_source, fmt::format("objects/{}/guard.o", module.name), {}, flags});
  }

  /// In a wheel, the way to NVIDIA's wheels: from the module's own place, and from its place in a
  /// wheel of several majors.
  Strings toolkit_run_paths(const Module& module, const std::string& library, const std::string& file) const {
    if (!planner_.relocatable) {
      return {fs::path(planner_.graph.real_path(file)).parent_path()};
    }
    Strings paths;
    for (const fs::path place : {"site/" + module.path(), planner_.in_package("_cu/" + module.path())}) {
      const fs::path folder = "site" / wheel_library_folder(library, planner_.toolkit.major);
      paths.push_back("$ORIGIN/" + folder.lexically_relative(place.parent_path()).string());
    }
    return paths;
  }

  bool holds_shared_library(const std::string& folder, const Strings& names) const {
    return !planner_.host.is_outline && std::ranges::any_of(names, [&](const std::string& name) {
      return planner_.observer.is_file(planner_.manifest.root / folder / fmt::format("lib{}.so", name));
    });
  }

  Strings link_flags(const Module& module) {
    using Cudart = Extension::Cudart;
    const Extension& settings = *module.settings;
    Strings libraries = settings.libraries;
    if (settings.relocatable_device_code && module.has_source(".cu")) {
      libraries.emplace_back("cudadevrt");
    }
    if (settings.cudart == Cudart::shared) {
      libraries.emplace_back("cudart");
    } else if (settings.cudart == Cudart::static_ ||
               (settings.cudart == Cudart::automatic && module.has_source(".cu"))) {
      libraries.emplace_back("cudart_static");
    }
    Strings flags;
    Strings run_paths;
    for (const auto& folder : settings.library_dirs) {
      flags.push_back("-L" + Planner::in_project(folder));
      // A wheel must hold no path of this machine; there, a shared library needs `bundle`.
      if (!planner_.relocatable && holds_shared_library(folder, libraries)) {
        run_paths.push_back(planner_.graph.real_path(Planner::in_project(folder)));
      }
    }
    for (const auto& name : libraries) {
      const auto bundled = std::ranges::find_if(planner_.libraries(), [&](const Recipe& recipe) {
        return recipe.sonames[0].starts_with(fmt::format("lib{}.so", name)) &&
               planner_.graph.published.contains(bundled_path(planner_, recipe));
      });
      if (bundled != planner_.libraries().end()) {
        // By name, since the path would become the dependency of a library that has no soname.
        const fs::path staged = Planner::in_project(bundled->bundle);
        append(flags, {"-L" + staged.parent_path().string(), "-l:" + staged.filename().string()});
        const fs::path folder = fs::path(bundled_path(planner_, *bundled)).parent_path();
        append_unique(run_paths,
                      "$ORIGIN/" + folder.lexically_relative(fs::path("site/" + module.path()).parent_path()).string());
      } else if (const std::string file = planner_.find_toolkit_library(name); !file.empty()) {
        flags.push_back(file);
        // A link stub must never be what the module loads.
        if (!file.ends_with(".a") && file.find("/stubs/") == std::string::npos) {
          for (const auto& folder : toolkit_run_paths(module, name, file)) {
            append_unique(run_paths, folder);
          }
        }
      } else {
        flags.push_back("-l" + name);
      }
    }
    for (const auto& folder : run_paths) {
      append(flags, {"-Xlinker", "-rpath", "-Xlinker", folder});
    }
    append(flags, {"-lrt", "-lpthread", "-ldl"});
    append(flags, settings.link_flags);
    return flags;
  }

  Planner& planner_;
  std::optional<Nvcc> nvcc_;
  std::optional<Compiler> c_compiler_;
};

} // namespace

void plan_extensions(Planner& planner, const std::vector<Module>& modules) {
  ExtensionPlanner extensions(planner);
  for (const Module& module : modules) {
    extensions.add(module);
  }
}

} // namespace orchestrate
