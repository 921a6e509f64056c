// The places where toolkits are looked for, in order, and what is said when none fits.

#include "toolchain/discovery.hpp"

#include "engine/observer.hpp"
#include "support/error.hpp"

#include <set>

namespace orchestrate {
namespace {

struct Place {
  fs::path root;
  std::string origin;
};

std::string home_variable(int major) { return fmt::format("ORCHESTRATE_CUDA{}_HOME", major); }

fs::path tidy(const fs::path& path) {
  const fs::path normal = fs::absolute(path).lexically_normal();
  return normal.has_filename() ? normal : normal.parent_path();
}

std::vector<Place> usual_places(Observer& observer, const Strings& python_path) {
  std::vector<Place> places;
  const auto add_variable = [&](const char* name) {
    if (const std::string value = observer.variable(name); !value.empty()) {
      places.push_back({.root = tidy(value), .origin = name});
    }
  };
  const auto add_children = [&](const fs::path& parent, const std::string& pattern, const char* origin) {
    Strings names = observer.list(parent);
    std::ranges::sort(names, [](const auto& a, const auto& b) { return strverscmp(a.c_str(), b.c_str()) > 0; });
    for (const auto& name : names) {
      if (matches(pattern, name)) {
        places.push_back({.root = parent / name, .origin = origin});
      }
    }
  };
  add_variable("CUDA_PATH");
  add_variable("CUDA_HOME");
  for (const fs::path folder : python_path) {
    if (observer.is_directory(folder / "nvidia")) {
      places.push_back({.root = folder, .origin = "Python's packages"});
    }
  }
  add_variable("CONDA_PREFIX");
  add_children(user_toolkits_folder(observer), "cu[0-9][0-9]", "orchestrate toolkit install");
  if (const std::string nvcc = observer.find_program("nvcc"); !nvcc.empty()) {
    places.push_back(
        {.root = fs::path(observer.real_path(nvcc)).parent_path().parent_path(), .origin = "nvcc in PATH"});
  }
  places.push_back({.root = "/usr/local/cuda", .origin = "standard location"});
  add_children("/usr/local", "cuda-*", "standard location");
  places.push_back({.root = "/opt/cuda", .origin = "standard location"});
  places.push_back({.root = "/usr", .origin = "standard location"});
  return places;
}

/// The request's headers and programs that a toolkit does not have.
Strings missing_parts(Observer& observer, const Toolkit& toolkit, const ToolkitRequest& request) {
  Strings missing = toolkit.lacking(observer, request.headers);
  if (!request.needs_nvcc || !toolkit.nvcc.empty()) {
    return missing;
  }
  missing.emplace_back("nvcc");
  if (toolkit.layout == Toolkit::Layout::wheels && toolkit.major == 12) {
    missing.back() += ", which NVIDIA's CUDA 12 wheels do not include (conda-forge has it)";
  }
  return missing;
}

struct Finding {
  std::optional<Toolkit> toolkit;
  /// Why there is none.
  std::string verdict;
};

Finding try_place(Observer& observer, const Place& place, const ToolkitRequest& request) {
  if (!observer.is_directory(place.root)) {
    return {.verdict = "no such folder"};
  }
  std::string verdict = "no cuda_runtime_api.h or cuda.h there";
  for (Toolkit& toolkit : inspect_toolkit_root(observer, place.root, request.platform)) {
    verdict = "its headers are CUDA " + toolkit.version();
    if (toolkit.major != request.line.major || !request.line.allows(toolkit.minor)) {
      continue;
    }
    if (const Strings missing = missing_parts(observer, toolkit, request); !missing.empty()) {
      return {.verdict = verdict + ", but it lacks " + join(missing, ", ")};
    }
    toolkit.origin = place.origin;
    return {.toolkit = std::move(toolkit)};
  }
  return {.verdict = verdict};
}

} // namespace

fs::path user_toolkits_folder(Observer& observer) {
  if (const std::string chosen = observer.variable("ORCHESTRATE_TOOLKITS_DIR"); !chosen.empty()) {
    return tidy(chosen);
  }
  const std::string data = observer.variable("XDG_DATA_HOME");
  return tidy(data.empty() ? observer.variable("HOME") + "/.local/share" : data) / "orchestrate/toolkits";
}

bool names_toolkit(Observer& observer, const ToolkitRequest& request) {
  return !request.named.empty() || !observer.variable(home_variable(request.line.major).c_str()).empty();
}

Toolkit find_toolkit(Observer& observer, const ToolkitRequest& request) {
  std::vector<Place> places;
  for (const auto& root : request.named) {
    places.push_back({.root = tidy(root), .origin = "--toolkit"});
  }
  const std::string variable = home_variable(request.line.major);
  if (const std::string home = observer.variable(variable.c_str()); places.empty() && !home.empty()) {
    places.push_back({.root = tidy(home), .origin = variable});
  }
  const bool named = names_toolkit(observer, request);
  if (!named) {
    places = usual_places(observer, request.python_path);
  }
  std::string report;
  for (const Place& place : places) {
    Finding finding = try_place(observer, place, request);
    if (finding.toolkit) {
      return std::move(*finding.toolkit);
    }
    report += fmt::format("\n  {} ({}): {}", place.root.string(), place.origin, finding.verdict);
  }
  if (named) {
    throw Error("the named toolkit cannot build for CUDA {0}:{1}\nName a CUDA {0} toolkit, or name none and run "
                "`orchestrate toolkit install {2}`.",
                request.line.text(), report, request.line.major);
  }
  throw Error("found no usable CUDA {0} toolkit. Looked in:{1}\nRun `orchestrate toolkit install {2}` to fetch one, "
              "or name yours with --toolkit or {3}.",
              request.line.text(), report, request.line.major, variable);
}

std::vector<Toolkit> list_toolkits(Observer& observer, const Strings& python_path) {
  std::vector<Place> places;
  for (int major = 12; major < 100; ++major) {
    if (const std::string home = observer.variable(home_variable(major).c_str()); !home.empty()) {
      places.push_back({.root = tidy(home), .origin = home_variable(major)});
    }
  }
  std::ranges::copy(usual_places(observer, python_path), std::back_inserter(places));
  std::vector<Toolkit> toolkits;
  std::set<std::string> seen;
  for (const Place& place : places) {
    for (Toolkit& toolkit : inspect_toolkit_root(observer, place.root)) {
      if (seen.insert(observer.real_path(toolkit.root)).second) {
        toolkit.origin = place.origin;
        toolkits.push_back(std::move(toolkit));
      }
    }
  }
  return toolkits;
}

} // namespace orchestrate
