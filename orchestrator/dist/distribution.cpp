// Builds what a distribution needs, and describes the project to the scripts that write it.

#include "dist/distribution.hpp"

#include "build/requirements.hpp"
#include "dist/line_description.hpp"
#include "dist/project_description.hpp"
#include "dist/project_inputs.hpp"
#include "dist/scripts.hpp"
#include "manifest/monorepo.hpp"
#include "rules/framework_use.hpp"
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
  for (const auto& feature : options.features.on) {
    arguments.push_back("--feature=" + feature);
  }
  for (const auto& feature : options.features.off) {
    arguments.push_back("--no-feature=" + feature);
  }
  return arguments;
}

/// The variables that the manifests and their frameworks read, which an editable keeps as it does the compilers'.
Strings manifest_variables(const std::vector<Manifest>& projects) {
  Strings names;
  for (const Manifest& project : projects) {
    for (const int major : project.majors) {
      std::ranges::transform(project.features.at(major), std::back_inserter(names), &Feature::variable);
      for (const Step& step : project.steps.at(major)) {
        append(names, step.variables);
      }
      for (const auto& name : frameworks_of(project, major)) {
        names.push_back(read_framework(name, major).architectures_variable);
      }
    }
  }
  std::erase(names, "");
  return names;
}

/// Whether a framework chooses the major, so that an editable must follow it to another.
bool follows_framework(Observer& observer, const std::vector<Manifest>& projects, const BuildOptions& options,
                       int major) {
  const auto tells_major = [&](const std::string& name) { return !read_framework(name, major).cuda.file.empty(); };
  const auto uses_one = [&](const Manifest& project) {
    return std::ranges::any_of(frameworks_of(project, major), tells_major);
  };
  return !names_majors(options.cuda, observer) && std::ranges::any_of(projects, uses_one);
}

/// The chosen majors, once it is clear that the request can take that many.
std::vector<int> majors_to_distribute(Observer& observer, const std::vector<Manifest>& projects, const Python& python,
                                      const BuildOptions& options, const DistributionRequest& request) {
  const Manifest& manifest = projects.back();
  if (request.kind == Distribution::sdist) {
    return manifest.majors;
  }
  std::vector<int> majors = majors_to_build(observer, projects, options.cuda, python);
  for (const int major : majors) {
    require_frameworks_of_major(observer, python, manifest, major);
  }
  if (majors.size() > 1 && manifest.package.empty()) {
    throw UsageError("a wheel of several majors keeps the code that chooses one in `package`; add that key to "
                     "[tool.orchestrate], or make a wheel for each major");
  }
  if (majors.size() > 1 && request.suffix) {
    throw UsageError("--suffix takes one CUDA major, as in --cuda 12");
  }
  if (majors.size() > 1 && request.kind == Distribution::editable) {
    throw UsageError("an editable install takes one CUDA major, as in --cuda 12");
  }
  return majors;
}

/// This machine's, if the wheel's tag names none of ours.
Platform platform_in_name(const fs::path& wheel) {
  for (const Platform& platform : Platform::all()) {
    if (matches(platform.is_windows() ? "*-" + platform.wheel_tag() : "*linux*_" + platform.machine(), wheel.stem())) {
      return platform;
    }
  }
  return Platform::native();
}

} // namespace

MadeDistribution make_distribution(BuildOptions options, const DistributionRequest& request) {
  if (request.kind == Distribution::editable && !options.platform.is_native()) {
    throw UsageError("an editable install is for this machine; leave --platform out");
  }
  Observer observer;
  std::vector<Manifest> projects = load_with_dependencies(observer, options.root, options.platform);
  // An sdist serves any choice.
  if (request.kind != Distribution::sdist) {
    select_features(projects, options.features, observer);
  }
  const Manifest& manifest = projects.back();
  const Python python = described_for(observer, probe_python(observer, options.python), options.platform);
  const std::vector<int> majors = majors_to_distribute(observer, projects, python, options, request);
  json script = {{"verb", verb_for(request.kind)},
                 {"project", describe_project(observer, manifest, majors.front())},
                 {"output_folder", fs::absolute(request.output).string()},
                 {"abi_tag", python.abi_tag},
                 {"rebuild_options", rebuild_options(options)},
                 {"manifest_variables", manifest_variables(projects)},
                 {"follows_framework", follows_framework(observer, projects, options, majors.front())},
                 {"kept_tools_folder", (user_toolkits_folder(observer).parent_path() / "editable-tools").string()}};
  if (request.suffix) {
    script["name_suffix"] = fmt::format("-cu{}", majors.front());
  }

  if (request.kind == Distribution::sdist) {
    const ProjectInputs inputs = trace_project_inputs(manifest, majors, trace_on_all_platforms);
    script.update({{"compiled_files", inputs.compiled}, {"packaged_files", inputs.packaged}});
  } else {
    const LineRequest line = {.is_for_editable = request.kind == Distribution::editable || request.describes_editable,
                              .local_version = request.local_version};
    for (const int major : majors) {
      script["lines"].push_back(describe_line(observer, python, manifest, major, line));
    }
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
  return run_packaging_script(described_for(observer, probe_python(observer, python), platform_in_name(wheel)),
                              request);
}

} // namespace orchestrate
