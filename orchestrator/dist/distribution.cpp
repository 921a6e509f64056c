// Builds what a distribution needs, and describes the project to the scripts that write it.

#include "dist/distribution.hpp"

#include "dist/scripts.hpp"
#include "manifest/monorepo.hpp"
#include "rules/source_tree.hpp"
#include "support/error.hpp"
#include "toolchain/discovery.hpp"

#include <nlohmann/json.hpp>

namespace orchestrate {
namespace {

using nlohmann::json;

/// The verb of scripts/request.py.
const char* verb_for(Distribution kind) {
  switch (kind) {
  case Distribution::wheel: return "wheel";
  case Distribution::editable: return "editable";
  case Distribution::metadata: return "metadata";
  case Distribution::sdist: return "sdist";
  }
  throw std::logic_error("a kind of distribution has no verb");
}

/// NVIDIA's wheels for the libraries that one line binds or links to. No wheel has the driver's libraries.
Strings run_time_requirements(const Manifest& manifest, int major) {
  Strings packages;
  for (const Recipe& bound : manifest.libraries.at(major)) {
    if (!bound.from_driver) {
      append(packages, bound.pip_packages);
    }
  }
  for (const Extension& extension : manifest.extensions.at(major)) {
    const Strings linked = extension.shared_libraries();
    for (const Recipe& recipe : catalogue(major)) {
      if (!recipe.from_driver && contains(linked, recipe.link_name())) {
        append(packages, recipe.pip_packages);
      }
    }
  }
  return pinned_requirements(packages, {.major = major});
}

/// The fields of Project in scripts/request.py.
json describe_project(Observer& observer, const Manifest& manifest) {
  Strings bundles;
  std::map<std::string, Strings> extras;
  for (const auto& [major, recipes] : manifest.libraries) {
    for (const Recipe& recipe : recipes) {
      if (!recipe.bundle.empty()) {
        append_unique(bundles, fs::path(recipe.bundle).lexically_normal());
      }
    }
    extras[fmt::format("cu{}", major)] = run_time_requirements(manifest, major);
  }
  Strings siblings;
  for (const Manifest& dependency : load_dependencies(observer, manifest)) {
    siblings.push_back(dependency.metadata("name").text);
  }
  return {{"root", manifest.root.string()},
          {"package", manifest.package},
          {"source_folder", source_folder(observer, manifest)},
          {"siblings", siblings},
          {"extras", extras},
          {"bundles", bundles}};
}

/// What an editable passes on to its rebuilds.
Strings rebuild_options(const BuildOptions& options) {
  Strings arguments;
  for (const auto& toolkit : options.toolkits) {
    append(arguments, {"--toolkit", fs::absolute(toolkit)});
  }
  if (options.configuration == Configuration::debug) {
    append(arguments, {"--config", "debug"});
  }
  if (options.strict) {
    arguments.emplace_back("--strict");
  }
  return arguments;
}

/// The chosen majors, once it is clear that the request can take that many.
std::vector<int> majors_to_distribute(Observer& observer, const Manifest& manifest, const BuildOptions& options,
                                      const DistributionRequest& request) {
  std::vector<int> majors = manifest.majors;
  if (request.kind != Distribution::sdist) {
    majors = chosen_majors(options.cuda, manifest.majors, observer);
  }
  if (majors.size() > 1 && request.suffix) {
    throw UsageError("--suffix takes one CUDA major, as in --cuda 12");
  }
  if (majors.size() > 1 && request.kind == Distribution::editable) {
    throw UsageError("an editable install takes one CUDA major, as in --cuda 12");
  }
  return majors;
}

} // namespace

MadeDistribution make_distribution(BuildOptions options, const DistributionRequest& request) {
  Observer observer;
  const Manifest manifest = load_manifest(observer, options.root);
  const Python python = probe_python(observer, options.python);
  const std::vector<int> majors = majors_to_distribute(observer, manifest, options, request);
  json script = {{"verb", verb_for(request.kind)},
                 {"project", describe_project(observer, manifest)},
                 {"output_folder", fs::absolute(request.output).string()},
                 {"abi_tag", python.abi_tag},
                 {"rebuild_options", rebuild_options(options)},
                 {"kept_tools_folder", (user_toolkits_folder(observer).parent_path() / "editable-tools").string()}};
  if (request.suffix) {
    script["name_suffix"] = fmt::format("-cu{}", majors.front());
  }

  MadeDistribution made;
  if (request.kind == Distribution::wheel || request.kind == Distribution::editable) {
    if (request.kind == Distribution::wheel) {
      options.destination = Destination::wheel;
    }
    Trace trace;
    made.builds = build_project(options, trace);
    std::ranges::sort(made.builds, {},
                      [&](const Built& built) { return std::ranges::find(manifest.majors, built.major); });
    for (const auto& built : made.builds) {
      script["builds"].push_back({{"major", built.major}, {"site", built.site().string()}, {"toolkit", built.toolkit}});
    }
  }
  made.path = run_packaging_script(python, std::move(script));
  return made;
}

Strings verify_wheel(const fs::path& wheel, const std::string& python) {
  Observer observer;
  const json request = {{"verb", "verify"}, {"wheel", fs::absolute(wheel).string()}};
  return json::parse(run_packaging_script(probe_python(observer, python), request));
}

} // namespace orchestrate
