// Builds what a distribution needs, and describes the project to the scripts that write it.

#include "dist/distribution.hpp"

#include "dist/project_description.hpp"
#include "dist/project_inputs.hpp"
#include "dist/scripts.hpp"
#include "support/error.hpp"
#include "support/log.hpp"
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

  if (request.kind == Distribution::sdist) {
    const ProjectInputs inputs = trace_project_inputs(manifest, majors);
    script.update({{"compiled_files", inputs.compiled}, {"packaged_files", inputs.packaged}});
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
  const Strings answer = run_packaging_script(python, std::move(script));
  made.path = answer.at(0);
  std::for_each(answer.begin() + 1, answer.end(), log::warning);
  return made;
}

Strings verify_wheel(const fs::path& wheel, const std::string& python) {
  Observer observer;
  const json request = {{"verb", "verify"}, {"wheel", fs::absolute(wheel).string()}};
  return run_packaging_script(probe_python(observer, python), request);
}

} // namespace orchestrate
