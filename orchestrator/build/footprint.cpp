// Makes a project's graph with the toolchain that probes nothing, and sums up what each target reaches.

#include "build/footprint.hpp"

#include "build/graph_tracer.hpp"
#include "manifest/monorepo.hpp"
#include "rules/project_graph.hpp"
#include "toolchain/toolchain.hpp"

namespace orchestrate {
namespace {

ProjectGraph outline_graph(Observer& observer, const Manifest& project, int major) {
  // The dependencies' manifests are no part of this project's footprint.
  Observer elsewhere;
  const std::vector<Manifest> dependencies = load_dependencies(elsewhere, project);
  const Toolkit toolkit = {.major = major};
  // A wheel's graph holds no path of the checkout, so two checkouts' graphs compare equal.
  GraphRequest request = {.manifest = project, .toolkit = toolkit, .destination = Destination::wheel};
  for (const Manifest& dependency : dependencies) {
    request.dependencies.push_back({.manifest = &dependency, .site = "/nowhere/site"});
  }
  ProjectGraph outline = project_graph(observer, *outline_toolchain(), request);
  // In a real build the pin shows in the toolkit that it chooses.
  outline.graph.ingredients.push_back(Ingredient::setting("line", project.line(major).text()));
  return outline;
}

} // namespace

void Footprint::add(const Footprint& other) {
  for (const auto member : {&Footprint::files, &Footprint::probed, &Footprint::folders, &Footprint::settings}) {
    (this->*member).insert((other.*member).begin(), (other.*member).end());
  }
  opaque_source = std::max(opaque_source, other.opaque_source);
}

std::map<std::string, Footprint> trace_footprints(const fs::path& top, const Manifest& project, int major) {
  Observer seen_by_rules;
  const ProjectGraph outline = outline_graph(seen_by_rules, project, major);
  const GraphTracer tracer(outline.graph, top);

  std::map<std::string, Footprint> footprints;
  for (const auto& [name, files] : outline.targets) {
    for (const Input& file : files) {
      tracer.add_to(footprints[name], file);
    }
  }
  Footprint& package = footprints[package_target];
  for (const auto& [path, file] : outline.published) {
    tracer.add_to(package, file);
    package.settings.insert(digest_of(path));
  }
  for (const auto& file : seen_by_rules.files_read()) {
    tracer.note(file, package.files);
  }
  package.settings.insert(digest_of_fields({project.surroundings.canonical(), project.strict ? "strict" : ""}));
  return footprints;
}

} // namespace orchestrate
