// Makes a project's graph with the toolchain that probes nothing, and sums up what each target reaches.

#include "build/footprint.hpp"

#include "build/graph_tracer.hpp"
#include "manifest/monorepo.hpp"
#include "rules/project_graph.hpp"
#include "toolchain/toolchain.hpp"

namespace orchestrate {
namespace {

/// An outline has all that any features would build, and patterns in place of generated sources. So it does not show
/// what chooses among those.
std::string choices_of_sources(const Manifest& project, int major) {
  Strings fields;
  const auto add = [&](const std::string& name, const Condition& when, const Strings& patterns) {
    if (!when.text().empty() || std::ranges::any_of(patterns, [](const auto& each) { return each.starts_with('{'); })) {
      append(fields, {name, when.text(), encode_record(patterns)});
    }
  };
  for (const Feature& feature : project.features.at(major)) {
    append(fields,
           {feature.name, feature.is_on_by_default ? "on" : "off", feature.variable, encode_record(feature.defines)});
  }
  for (const Recipe& library : project.libraries.at(major)) {
    add(library.name, library.when, {});
  }
  for (const Step& step : project.steps.at(major)) {
    add(step.name, step.when, step.variables);
  }
  for (const TargetSettings& target : project.targets.at(major)) {
    add(target.name, target.when, {});
    add(target.name, {}, target.exclude);
    for (const Group& group : target.groups) {
      // Another group's architectures may have replaced this one's.
      add(join(group.compile.architectures, " "), group.when, group.sources);
    }
  }
  return digest_of_fields(fields);
}

/// What only packaging reads.
std::string packaging_settings(const Packaging& packaging) {
  Strings fields = {packaging.version.file, packaging.version.pattern, packaging.version.local};
  for (const auto* requirements : {&packaging.dependencies, &packaging.build_requires}) {
    std::ranges::transform(*requirements, std::back_inserter(fields), &Node::text);
    fields.emplace_back();
  }
  return digest_of_fields(fields);
}

ProjectGraph outline_graph(Observer& observer, const Manifest& project, int major) {
  // The dependencies' manifests are no part of this project's footprint.
  Observer elsewhere;
  const std::vector<Manifest> dependencies = load_dependencies(elsewhere, project);
  const Toolkit toolkit = {.platform = project.platform, .major = major};
  // A wheel's graph holds no path of the checkout, so two checkouts' graphs compare equal.
  GraphRequest request = {.manifest = project, .toolkit = toolkit, .destination = Destination::wheel};
  for (const Manifest& dependency : dependencies) {
    request.dependencies.push_back({.manifest = &dependency, .site = "/nowhere/site"});
  }
  ProjectGraph outline = project_graph(observer, *outline_toolchain(project.platform), request);
  // In a real build the pin shows in the toolkit that it chooses.
  outline.graph.ingredients.push_back(Ingredient::setting("line", project.line(major).text()));
  outline.graph.ingredients.push_back(Ingredient::setting("choices", choices_of_sources(project, major)));
  return outline;
}

} // namespace

void Footprint::add(const Footprint& other) {
  for (const auto member : {&Footprint::files, &Footprint::probed, &Footprint::folders,
                            &Footprint::folders_of_unseen_sources, &Footprint::settings}) {
    (this->*member).insert((other.*member).begin(), (other.*member).end());
  }
  opaque_source = std::max(opaque_source, other.opaque_source);
}

std::map<std::string, Footprint> trace_on_all_platforms(const fs::path& top, const Manifest& project, int major) {
  std::map<std::string, Footprint> footprints = trace_footprints(top, project, major);
  if (!project.varies_by_platform) {
    return footprints;
  }
  for (const Platform& platform : project.platforms.empty() ? Platform::all() : project.platforms) {
    try {
      Observer observer;
      const Manifest there = load_manifest(observer, project.root, platform);
      if (platform != project.platform && contains(there.majors, major) && major >= platform.oldest_major()) {
        for (const auto& [target, footprint] : trace_footprints(top, there, major)) {
          footprints[target].add(footprint);
        }
      }
    } catch (const Error&) {
      // A project that lists no platforms is taken to be for those that it can be built for.
      if (!project.platforms.empty()) {
        throw;
      }
    }
  }
  return footprints;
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
  const Packaging& packaging = project.packaging.at(major);
  package.settings.insert(packaging_settings(packaging));
  if (!packaging.version.file.empty()) {
    tracer.note(project.root / packaging.version.file, package.files);
  }
  return footprints;
}

} // namespace orchestrate
