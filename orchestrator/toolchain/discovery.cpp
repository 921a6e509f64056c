// The places where toolkits are looked for, in order, and what is said when none fits.

#include "toolchain/discovery.hpp"

#include "engine/observer.hpp"
#include "support/error.hpp"
#include "toolchain/completion.hpp"

#include <set>

namespace orchestrate {
namespace {

constexpr const char* fetched_origin = "orchestrate toolkit install";

struct Place {
  fs::path root;
  std::string origin;
};

std::string home_variable(int major, Platform platform) {
  const std::string name = fmt::format("ORCHESTRATE_CUDA{}_HOME", major);
  return platform.is_native() ? name : platform.own_variable(name);
}

std::string home_variable(const ToolkitRequest& request) { return home_variable(request.line.major, request.platform); }

fs::path tidy(const fs::path& path) {
  const fs::path normal = fs::absolute(path).lexically_normal();
  return normal.has_filename() ? normal : normal.parent_path();
}

std::vector<Place> usual_places(Observer& observer, const Strings& python_path, Platform platform) {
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
  add_children(user_toolkits_folder(observer, platform), "cu[0-9][0-9]", fetched_origin);
  if (const std::string nvcc = observer.find_program("nvcc"); !nvcc.empty()) {
    places.push_back(
        {.root = fs::path(observer.real_path(nvcc)).parent_path().parent_path(), .origin = "nvcc in PATH"});
  }
  places.push_back({.root = "/usr/local/cuda", .origin = "standard location"});
  add_children("/usr/local", "cuda-*", "standard location");
  places.push_back({.root = "/opt/cuda", .origin = "standard location"});
  places.push_back({.root = "/usr", .origin = "standard location"});
  // A toolkit of this machine serves another platform only if NVIDIA's cross packages have been added to it.
  std::erase_if(places, [&](const Place& place) {
    return !platform.is_native() && place.origin != fetched_origin &&
           !observer.is_directory(place.root / platform.toolkit_folder());
  });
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

std::vector<Place> places_to_search(Observer& observer, const ToolkitRequest& request) {
  std::vector<Place> places;
  for (const auto& root : request.named) {
    places.push_back({.root = tidy(root), .origin = "--toolkit"});
  }
  const std::string variable = home_variable(request);
  if (const std::string home = observer.variable(variable.c_str()); places.empty() && !home.empty()) {
    places.push_back({.root = tidy(home), .origin = variable});
  }
  return places.empty() ? usual_places(observer, request.python_path, request.platform) : places;
}

/// What the places hold, up to the first toolkit that has everything.
struct ToolkitSearch {
  std::optional<Toolkit> whole;
  /// Those that lack only libraries.
  std::vector<Toolkit> partial;
  /// A line for each place that has no whole one, which says why.
  std::string report;
};

/// Adds what a place holds to `search`. Returns why that is no whole toolkit.
std::string try_place(Observer& observer, const Place& place, const ToolkitRequest& request, ToolkitSearch& search) {
  if (!observer.is_directory(place.root)) {
    return "no such folder";
  }
  std::string verdict = "no cuda_runtime_api.h or cuda.h there";
  for (Toolkit& toolkit : inspect_toolkit_root(observer, place.root, request.platform)) {
    verdict = "its headers are CUDA " + toolkit.version();
    if (toolkit.major != request.line.major || !request.line.allows(toolkit.minor)) {
      continue;
    }
    if (const auto other = platform_shown_by(observer, toolkit); other && other != request.platform) {
      verdict += ", but it is for " + other->name();
      continue;
    }
    toolkit.origin = place.origin;
    const Strings missing = missing_parts(observer, toolkit, request);
    if (missing.empty()) {
      search.whole = std::move(toolkit);
      return {};
    }
    if ((!request.needs_nvcc || !toolkit.nvcc.empty()) && std::ranges::none_of(missing, is_core_header)) {
      search.partial.push_back(std::move(toolkit));
    }
    return verdict + ", but it lacks " + join(missing, ", ");
  }
  return verdict;
}

ToolkitSearch search_places(Observer& observer, const ToolkitRequest& request) {
  ToolkitSearch search;
  for (const Place& place : places_to_search(observer, request)) {
    const std::string verdict = try_place(observer, place, request, search);
    if (search.whole) {
      break;
    }
    search.report += fmt::format("\n  {} ({}): {}", place.root.string(), place.origin, verdict);
  }
  return search;
}

std::optional<Shortfall> shortfall_among(Observer& observer, std::vector<Toolkit> partial,
                                         const ToolkitRequest& request) {
  std::optional<Shortfall> first;
  for (Toolkit& toolkit : partial) {
    complete_from_environment(observer, toolkit, request.headers, request.python_path, request.platform);
    const Strings missing = toolkit.lacking(observer, request.headers);
    if (missing.empty()) {
      return std::nullopt;
    }
    const auto can_be_fetched = [&](const std::string& header) {
      return request.fetchable_since.contains(header) && request.fetchable_since.at(header) <= toolkit.minor;
    };
    if (!first && std::ranges::all_of(missing, can_be_fetched)) {
      first = {.toolkit = toolkit, .headers = missing};
    }
  }
  // The toolkit that `toolkit install` made gets new libraries in its own folder.
  return first && first->toolkit.origin == fetched_origin ? std::nullopt : first;
}

std::string toolkit_remedy(Observer& observer, const ToolkitRequest& request, const ToolkitSearch& search) {
  const std::string wanted = std::to_string(request.line.major) + request.platform.option();
  if (const auto shortfall = shortfall_among(observer, search.partial, request)) {
    const std::string root = shortfall->toolkit.root;
    // `toolkit install` has no --toolkit.
    const std::string setting =
        request.named.empty() ? "" : fmt::format("{}={} ", home_variable(request), display_command({root}));
    return fmt::format("Run `{}orchestrate toolkit install {}` in this project to complete {}: it fetches only the "
                       "packages with {}, and --headers-only leaves out their libraries.",
                       setting, wanted, root, join(shortfall->headers, ", "));
  }
  if (names_toolkit(observer, request)) {
    return fmt::format("Name a CUDA {0} toolkit, or name none and run `orchestrate toolkit install {1}`.",
                       request.line.text(), wanted);
  }
  return fmt::format("Run `orchestrate toolkit install {}` to fetch one, or name yours with --toolkit or {}.", wanted,
                     home_variable(request));
}

} // namespace

fs::path user_toolkits_folder(Observer& observer, Platform platform) {
  if (!platform.is_native()) {
    return user_toolkits_folder(observer) / platform.name();
  }
  if (const std::string chosen = observer.variable("ORCHESTRATE_TOOLKITS_DIR"); !chosen.empty()) {
    return tidy(chosen);
  }
  const std::string data = observer.variable("XDG_DATA_HOME");
  return tidy(data.empty() ? observer.variable("HOME") + "/.local/share" : data) / "orchestrate/toolkits";
}

fs::path additions_folder(Observer& observer, int major, int minor, Platform platform) {
  return user_toolkits_folder(observer, platform) / fmt::format("cu{}.{}-additions", major, minor);
}

bool names_toolkit(Observer& observer, const ToolkitRequest& request) {
  return !request.named.empty() || !observer.variable(home_variable(request).c_str()).empty();
}

Toolkit find_toolkit(Observer& observer, const ToolkitRequest& request) {
  ToolkitSearch search = search_places(observer, request);
  if (search.whole) {
    return std::move(*search.whole);
  }
  for (Toolkit toolkit : search.partial) {
    const fs::path additions = additions_folder(observer, toolkit.major, toolkit.minor, request.platform);
    complete_from_additions(observer, toolkit, request.headers, additions, request.platform);
    complete_from_environment(observer, toolkit, request.headers, request.python_path, request.platform);
    if (toolkit.lacking(observer, request.headers).empty()) {
      return toolkit;
    }
  }
  const std::string remedy = toolkit_remedy(observer, request, search);
  const std::string there = request.platform.is_native() ? "" : " for " + request.platform.name();
  if (names_toolkit(observer, request)) {
    throw Error("the named toolkit cannot build for CUDA {}{}:{}\n{}", request.line.text(), there, search.report,
                remedy);
  }
  throw Error("found no usable CUDA {} toolkit{}.{}{}\n{}", request.line.text(), there,
              search.report.empty() ? "" : " Looked in:", search.report, remedy);
}

std::optional<Shortfall> find_shortfall(Observer& observer, const ToolkitRequest& request) {
  ToolkitSearch search = search_places(observer, request);
  return search.whole ? std::nullopt : shortfall_among(observer, std::move(search.partial), request);
}

std::vector<Toolkit> list_toolkits(Observer& observer, const Strings& python_path, Platform platform) {
  std::vector<Place> places;
  for (int major = 12; major < 100; ++major) {
    if (const std::string home = observer.variable(home_variable(major, platform).c_str()); !home.empty()) {
      places.push_back({.root = tidy(home), .origin = home_variable(major, platform)});
    }
  }
  std::ranges::copy(usual_places(observer, python_path, platform), std::back_inserter(places));
  std::vector<Toolkit> toolkits;
  std::set<std::string> seen;
  for (const Place& place : places) {
    for (Toolkit& toolkit : inspect_toolkit_root(observer, place.root, platform)) {
      if (seen.insert(observer.real_path(toolkit.root)).second) {
        toolkit.origin = place.origin;
        toolkits.push_back(std::move(toolkit));
      }
    }
  }
  return toolkits;
}

} // namespace orchestrate
