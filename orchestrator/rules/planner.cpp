#include "rules/planner.hpp"

#include "support/error.hpp"
#include "support/resources.hpp"

namespace orchestrate {
namespace {

constexpr const char* exports_script = "exports.map";

} // namespace

Host probe_host(Observer& observer, const std::string& python) {
  const fs::path driver = os::own_executable();
  Host host = {probe_python(observer, python),
               probe_compiler(observer, Language::cxx),
               driver.parent_path() / "orchestrate-scan",
               {},
               {}};
  if (!observer.is_file(host.scanner)) {
    throw Error("{} is missing; reinstall orchestrate", host.scanner);
  }
  add_program_identity(observer, host.scanner, host.scanner_identity);
  host.generator_identity = {{"program orchestrate", observer.digest(driver)}};
  return host;
}

Planner::Planner(Observer& world, const Manifest& project, const Host& tools, const Toolkit& cuda, bool debug_build,
                 bool for_wheel)
    : observer(world), manifest(project), host(tools), toolkit(cuda), debug(debug_build), relocatable(for_wheel) {
  graph.ingredients = {{"CUDA major", std::to_string(toolkit.major)}};
  graph.mounts = {{project_mount, manifest.root}, {"python", host.python.include_dir}};
  for (const auto& folder : toolkit.include_dirs) {
    toolkit_includes_.push_back(fmt::format("cuda{}", toolkit_includes_.size()));
    graph.mounts[toolkit_includes_.back()] = folder;
  }
  graph.literals[exports_script] = "{ global: PyInit_*; local: *; };\n";
  graph.launcher = split_words(observer.variable("ORCHESTRATE_LAUNCHER"));
  if (graph.launcher.empty()) {
    graph.launcher = host.cxx.launcher.empty() ? manifest.launcher : host.cxx.launcher;
  }
  forbid_other_toolkits();
}

// A header that this toolkit lacks must not come from another major's that the compiler can see.
void Planner::forbid_other_toolkits() {
  for (const auto& searched : host.cxx.include_dirs) {
    const fs::path folder = graph.real_path(searched);
    const int major = cuda_version_in(observer, folder) / 1000;
    const fs::path real = fs::path(observer.real_path(folder / "cuda_runtime_api.h")).parent_path();
    if (major != 0 && major != toolkit.major && !real.empty() && !observer.is_file(real / "stdio.h")) {
      graph.forbidden[real] =
          fmt::format("it belongs to CUDA {0}, and this build is for CUDA {1}. Add that header to the toolkit in {2}: "
                      "`orchestrate toolkit install {1} --library NAME` fetches a library.",
                      major, toolkit.major, toolkit.root.string());
    }
  }
}

void Planner::add_dependency(const Manifest& other) {
  dependencies.push_back({&other, fmt::format("dependency{}", dependencies.size())});
  graph.mounts[dependencies.back().mount] = other.root;
}

void Planner::use_dependency_build(size_t index, const fs::path& site) {
  dependencies[index].site = dependencies[index].mount + "-site";
  graph.mounts[dependencies[index].site] = site;
}

std::string Planner::under_mount(const std::string& mount, const std::string& path) {
  const fs::path joined = fs::path(mount) / fs::path(path).lexically_normal();
  return joined.has_filename() && joined.filename() != "." ? joined : joined.parent_path();
}

std::string Planner::in_package(const std::string& path) const {
  return fmt::format("site/{}/{}", replace_all(manifest.package, ".", "/"), path);
}

Strings Planner::add_resources(std::string_view folder, const std::string& to) {
  Strings paths;
  for (const auto& [path, content] : resources()) {
    if (path.starts_with(folder)) {
      paths.push_back(to + std::string(path.substr(folder.size())));
      graph.literals[paths.back()] = content;
      graph.published[paths.back()] = paths.back();
    }
  }
  return paths;
}

void Planner::publish_text(const std::string& path, std::string text) {
  graph.literals[path] = std::move(text);
  graph.published[path] = path;
}

std::map<std::string, std::string> Planner::published_matching(const std::string& pattern) const {
  auto found = graph.published;
  std::erase_if(found, [&](const auto& file) { return !matches(pattern, file.first); });
  return found;
}

std::string Planner::find_toolkit_library(const std::string& name) {
  for (const char* subfolder : {"", "/stubs"}) {
    for (size_t i = 0; i < toolkit.library_dirs.size(); ++i) {
      for (const char* ending : {".so", ".so.[0-9]|.so.[0-9][0-9]", ".a"}) {
        for (const auto& file : observer.list(toolkit.library_dirs[i] + subfolder)) {
          if (file.starts_with("lib" + name) && matches(ending, file.substr(3 + name.size()))) {
            const std::string mount = fmt::format("cudalib{}", i);
            graph.mounts[mount] = toolkit.library_dirs[i];
            return fmt::format("{}{}/{}", mount, subfolder, file);
          }
        }
      }
    }
  }
  return {};
}

Strings Planner::compile_flags(const Compiler& compiler, const Strings& flags) const {
  Strings all = {"-fPIC", fmt::format("-DORCHESTRATE_CUDA_MAJOR={}", toolkit.major)};
  append(all, flags);
  append(all, debug ? Strings{"-O0", "-g"} : Strings{"-DNDEBUG"});
  append(all, compiler.flags);
  // Debian's pyconfig.h includes one from /usr/include, where a compiler with a sysroot does not look.
  if (contains(flags, "-Ipython") && host.python.include_dir.starts_with("/usr/include/") &&
      !contains(compiler.include_dirs, "/usr/include")) {
    all.emplace_back("-idirafter/usr/include");
  }
  append(all, {fmt::format("-fdebug-prefix-map={}=.", stable_working_folder),
               fmt::format("-ffile-prefix-map={}/=", project_mount)});
  return all;
}

std::string Planner::add_compile(const Compiler& compiler, const Compile& compile) {
  Action action = {"compile " + compile.label, compiler.identity, compile.inputs, {compile.object}, compiler.command};
  append_unique(action.inputs, compile.source);
  append(action.argv, compile_flags(compiler, compile.flags));
  action.offered = compile.offered;
  action.environment = compiler.environment;
  action.environment["PWD"] = stable_working_folder;
  // Launchers hash this too, so they also notice a compiler that was replaced behind its driver.
  Strings seed = {compile.object};
  for (const auto& ingredient : compiler.identity) {
    seed.push_back(ingredient.value);
  }
  action.argv.push_back("-frandom-seed=" + digest_of_fields(seed).substr(0, 16));
  append(action.argv, {"-MD", "-MF", Action::depfile, "-c", compile.source, "-o", compile.object});

  action.reports = Action::Reports::depfile;
  action.search_dirs = folders_searched(compile.flags);
  append(action.search_dirs, compiler.include_dirs);
  action.source = compile.source;
  action.cost = compile.cost;
  graph.actions.push_back(std::move(action));
  return compile.object;
}

void Planner::add_link(const std::string& label, const std::string& output, const Strings& objects,
                       const Strings& flags, bool exports_all) {
  Action action = {"link " + label, host.cxx.identity, objects, {output}, host.cxx.command};
  append(action.argv,
         {"-shared", "-o", output, "-Wl,--trace", "-Wl,--as-needed", "-Wl,--gc-sections", "-Wl,-z,noexecstack"});
  if (!exports_all) {
    action.inputs.emplace_back(exports_script);
    action.argv.push_back(fmt::format("-Wl,--version-script={}", exports_script));
  }
  if (!debug && std::ranges::none_of(host.cxx.flags,
                                     [](auto& flag) { return matches("-g|-g[1-3]|-ggdb*|-fsanitize=*", flag); })) {
    action.argv.emplace_back("-s");
  }
  append(action.argv, objects);
  append(action.argv, host.cxx.flags);
  append(action.argv, host.cxx.link_flags);
  append(action.argv, flags);
  action.environment = host.cxx.environment;
  action.reports = Action::Reports::linker_trace;
  action.search_dirs = folders_searched(flags);
  append(action.search_dirs, host.cxx.library_dirs);
  graph.actions.push_back(std::move(action));
}

std::string Planner::stable_module_file(const std::string& name) const {
  return name + (host.python.free_threaded ? host.python.extension_suffix : ".abi3.so");
}

Strings folders_searched(const Strings& flags) {
  Strings folders;
  for (size_t i = 0; i < flags.size(); ++i) {
    if (matches("-I|-L|-iquote|-isystem", flags[i]) && i + 1 < flags.size()) {
      folders.push_back(flags[++i]);
    } else if (flags[i].starts_with("-I") || flags[i].starts_with("-L")) {
      folders.push_back(flags[i].substr(2));
    }
  }
  return folders;
}

} // namespace orchestrate
