// Starts a graph with what all of its actions share, and keeps the list of published files.

#include "rules/context.hpp"

#include "rules/framework_use.hpp"
#include "rules/targets.hpp"
#include "support/resources.hpp"

namespace orchestrate::rules {

Context::Context(Observer& observer, Toolchain& toolchain, const GraphRequest& request)
    : observer(observer), toolchain(toolchain), manifest(request.manifest), toolkit(request.toolkit),
      toolkit_with_nvcc(request.toolkit_with_nvcc ? *request.toolkit_with_nvcc : toolkit),
      platform(toolchain.platform()), configuration(request.configuration), destination(request.destination),
      project_(graph().add_mount(project_mount, manifest.root)) {
  graph().ingredients = {Ingredient::setting("CUDA major", std::to_string(major())),
                         Ingredient::setting("platform", platform.name())};
  graph().launcher = toolchain.launcher();
  if (graph().launcher.empty()) {
    graph().launcher = manifest.launcher;
  }
  for (const auto& folder : toolkit.include_dirs) {
    toolkit_includes_.push_back(graph().add_mount(fmt::format("cuda{}", toolkit_includes_.size()), folder));
  }
  for (const GraphRequest::Dependency& requested : request.dependencies) {
    const std::string name = fmt::format("dependency{}", dependencies_.size());
    Dependency dependency = {.manifest = requested.manifest, .root = graph().add_mount(name, requested.manifest->root)};
    if (!requested.site.empty()) {
      dependency.site = graph().add_mount(name + "-site", requested.site);
    }
    dependencies_.push_back(std::move(dependency));
  }
  forbid_other_toolkits();
}

/// A header that this toolkit lacks must not come from another major's that the compiler can see.
void Context::forbid_other_toolkits() {
  for (const auto& searched : toolchain.compiler(Language::cxx).include_dirs) {
    const fs::path folder = graph().shown_path(searched);
    const int other_major = cuda_major_in(observer, folder);
    const fs::path real = fs::path(observer.real_path(folder / "cuda_runtime_api.h")).parent_path();
    // A folder that holds the C library's headers too cannot be done without.
    if (other_major != 0 && other_major != major() && !real.empty() && !observer.is_file(real / "stdio.h")) {
      graph().forbidden[real] =
          fmt::format("it belongs to CUDA {0}, and this build is for CUDA {1}. Add that header to the toolkit in {2}: "
                      "`orchestrate toolkit install {1} --library NAME` fetches a library.",
                      other_major, major(), toolkit.root.string());
    }
  }
}

Input Context::source_named(const std::string& source) const {
  const std::optional<GeneratedSource> generated = as_generated(source);
  if (!generated) {
    return in_project(source);
  }
  const StepFolder& step = steps.at(generated->step);
  return step.pending_pack ? Input(*step.pending_pack) : step.files.at(step.folder + "/" + generated->path);
}

Mount Context::mount_package_folder(const std::string& folder, const std::string& user) {
  const std::string package = folder.substr(0, folder.find('/'));
  const bool needs_own_copy = !platform.is_native() && !(contains(framework_names(), package) &&
                                                         read_framework(package, major()).is_source_alone());
  const std::string real =
      needs_own_copy ? toolchain.find_in_platform_packages(folder) : toolchain.find_in_packages(folder);
  if (real.empty() && needs_own_copy) {
    throw Error("{} needs {}, which has not been fetched for {}; run `{}`", user, folder, platform.name(),
                toolchain.python().command_to_add(package));
  }
  if (real.empty()) {
    throw Error("{0} needs {1}, which {2} does not have; run `{2} -m pip install {3}`", user, folder,
                toolchain.python().executable, package);
  }
  return graph().add_mount("package-" + flat_name(folder), real);
}

std::string Context::in_package(const std::string& path) const {
  return fmt::format("site/{}/{}", replace_all(manifest.package, ".", "/"), path);
}

std::string Context::generated_module(const std::string& path) const {
  return manifest.package + "." + replace_all(path, "/", ".");
}

std::string Context::stable_module_file(const std::string& stem) const {
  const Python& python = toolchain.python();
  return python.has_limited_api() ? platform.stable_module_file(stem) : stem + python.extension_suffix;
}

void Context::publish(const std::string& path, const Input& file) {
  if (const auto [entry, is_new] = result.published.emplace(path, file); !is_new && entry->second != file) {
    throw GraphError(fmt::format("both {} and {} would be published as {}", entry->second.text(), file.text(), path));
  }
}

LiteralPath Context::publish_text(const std::string& path, std::string text) {
  LiteralPath literal = graph().add_literal(path, std::move(text));
  publish(path, literal);
  return literal;
}

std::vector<LiteralPath> Context::publish_resources(std::string_view folder, const std::string& to) {
  std::vector<LiteralPath> files;
  for (const auto& [path, content] : resources()) {
    if (path.starts_with(folder)) {
      files.push_back(publish_text(to + std::string(path.substr(folder.size())), std::string(content)));
    }
  }
  return files;
}

std::map<std::string, Input> Context::published_matching(const std::string& pattern) const {
  std::map<std::string, Input> found;
  for (const auto& file : result.published) {
    if (matches(pattern, file.first)) {
      found.insert(found.end(), file);
    }
  }
  return found;
}

std::string flat_name(const std::string& path) {
  return replace_all(replace_all(replace_all(path, "+", "++"), "-", "+-"), "/", "-");
}

} // namespace orchestrate::rules
