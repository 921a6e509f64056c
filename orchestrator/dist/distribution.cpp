#include "dist/distribution.hpp"

#include "manifest/monorepo.hpp"
#include "rules/site.hpp"
#include "support/error.hpp"
#include "support/resources.hpp"
#include "toolchain/discovery.hpp"
#include "toolchain/install.hpp"

#include <nlohmann/json.hpp>

namespace orchestrate {
namespace {

using nlohmann::json;

constexpr std::string_view scripts_folder = "orchestrator/dist/scripts/";

/// `request` has the fields of Request in request.py.
std::string run_script(const Python& python, json request) {
  for (const int major : Manifest().majors) {
    Strings sonames;
    for (const auto& recipe : catalogue(major)) {
      append(sonames, recipe.sonames);
    }
    request["cuda_sonames"][std::to_string(major)] = sonames;
  }
  Store store;
  const fs::path folder = store.make_folder();
  for (const auto& [path, content] : resources()) {
    if (path.starts_with(scripts_folder)) {
      os::write_file(folder / path.substr(scripts_folder.size()), content);
    }
  }
  os::write_file(folder / "request.json", request.dump());
  const os::Outcome outcome = os::run({{python.executable, "-B", folder / "main.py", folder / "request.json"},
                                       {},
                                       {{"PYTHONSAFEPATH", ""}, {"PYTHONUTF8", "1"}}});
  if (outcome.exit_status == 2) {
    throw UsageError("{}", trim(outcome.err));
  }
  if (!outcome.succeeded()) {
    throw Error("packaging {}:\n{}", outcome.describe(), trim(outcome.err));
  }
  return trim(outcome.out);
}

json describe_project(Observer& observer, const Manifest& manifest) {
  json project = {{"root", manifest.root.string()},
                  {"package", manifest.package},
                  {"source_folder", source_folder(observer, manifest)}};
  Strings bundles;
  for (const auto& [major, recipes] : manifest.libraries) {
    Strings needs;
    for (const auto& recipe : recipes) {
      append_unique(bundles, fs::path(recipe.bundle).lexically_normal());
      append(needs, recipe.from_driver ? Strings() : recipe.pip_packages);
    }
    for (const auto& extension : manifest.extensions.at(major)) {
      for (const Recipe& linked : catalogue(major)) {
        const std::string library = linked.sonames[0].substr(3, linked.sonames[0].find(".so") - 3);
        const bool used = contains(extension.libraries, library) ||
                          (library == "cudart" && extension.cudart == Extension::Cudart::shared);
        append(needs, used && !linked.from_driver ? linked.pip_packages : Strings());
      }
    }
    project["extras"][fmt::format("cu{}", major)] = pinned_requirements(needs, {major});
  }
  project["bundles"] = bundles;
  for (const auto& dependency : load_dependencies(observer, manifest)) {
    project["siblings"].push_back(dependency.metadata("name").text);
  }
  return project;
}

/// What an editable passes on to its rebuilds.
Strings lasting_options(const BuildOptions& options) {
  Strings lasting;
  for (const auto& toolkit : options.toolkits) {
    append(lasting, {"--toolkit", fs::absolute(toolkit)});
  }
  append(lasting, options.debug ? Strings{"--config", "debug"} : Strings());
  append(lasting, options.strict ? Strings{"--strict"} : Strings());
  return lasting;
}

} // namespace

MadeDistribution make_distribution(BuildOptions options, const DistributionRequest& request) {
  static constexpr std::array verbs = {"wheel", "editable", "metadata", "sdist"};
  Observer observer;
  const Manifest manifest = load_manifest(observer, options.root);
  const Python python = probe_python(observer, options.python);
  const std::vector<int> majors =
      request.kind == Distribution::sdist ? manifest.majors : chosen_majors(options.cuda, manifest.majors, observer);
  if (majors.size() > 1 && (request.suffix || request.kind == Distribution::editable)) {
    throw UsageError("{} takes one CUDA major, as in --cuda 12", request.suffix ? "--suffix" : "an editable install");
  }
  json script = describe_project(observer, manifest);
  script.update({{"output", fs::absolute(request.output).string()},
                 {"abi_tag", python.abi_tag},
                 {"name_suffix", request.suffix ? fmt::format("-cu{}", majors[0]) : ""},
                 {"program", os::own_executable().string()},
                 {"build_options", lasting_options(options)},
                 {"keep_in", (user_toolkits_folder(observer).parent_path() / "editable-tools").string()}});

  MadeDistribution made;
  std::vector<os::Descriptor> leases;
  if (request.kind == Distribution::wheel || request.kind == Distribution::editable) {
    options.relocatable = request.kind == Distribution::wheel;
    Trace trace;
    made.builds = build_project(options, trace);
    std::ranges::sort(made.builds, {},
                      [&](const Built& built) { return std::ranges::find(manifest.majors, built.major); });
    for (const auto& built : made.builds) {
      std::ranges::move(built.take_leases(), std::back_inserter(leases));
      script["builds"].push_back({{"cuda", built.major}, {"site", built.site().string()}, {"toolkit", built.toolkit}});
    }
  }
  script["verb"] = verbs.at(static_cast<size_t>(request.kind));
  made.path = run_script(python, script);
  return made;
}

Strings verify_wheel(const fs::path& wheel, const std::string& python) {
  Observer observer;
  return json::parse(
      run_script(probe_python(observer, python), {{"verb", "verify"}, {"output", fs::absolute(wheel).string()}}));
}

} // namespace orchestrate
