// Reads the values of --cuda, ORCHESTRATE_CUDA and --platform.

#include "build/options.hpp"

#include "engine/observer.hpp"
#include "manifest/manifest.hpp"
#include "support/error.hpp"
#include "support/log.hpp"

namespace orchestrate {
namespace {

/// `source` names where the text came from.
std::vector<int> parse_majors(const std::string& text, const char* source, const std::vector<int>& registered) {
  std::vector<int> majors;
  const auto add = [&](int major) {
    if (!contains(registered, major)) {
      throw UsageError("{}", unregistered_line(major, registered));
    }
    if (!contains(majors, major)) {
      majors.push_back(major);
    }
  };
  for (const auto& word : split(text, ", ")) {
    if (word == "all") {
      std::for_each(registered.begin(), registered.end(), add);
    } else if (is_number(word) && word.size() <= 2) {
      add(std::stoi(word));
    } else {
      throw UsageError("{}: '{}' is neither a CUDA major, such as 12, nor 'all'; to choose a minor version, name its "
                       "toolkit with --toolkit",
                       source, word);
    }
  }
  if (majors.empty()) {
    return {registered.front()};
  }
  return majors;
}

std::vector<Platform> platforms_named(const std::string& word, const fs::path& root) {
  if (const std::optional<Platform> platform = Platform::named(word)) {
    return {*platform};
  }
  if (word != "all") {
    throw UsageError("--platform: {}", unknown_platform(word));
  }
  Observer observer;
  const std::vector<Platform> listed =
      root.empty() ? std::vector<Platform>() : load_top_manifest(observer, root, Platform::native()).platforms;
  return listed.empty() ? Platform::all() : listed;
}

} // namespace

std::vector<int> chosen_majors(const Strings& cuda, const std::vector<int>& registered, Observer& observer) {
  if (cuda.empty()) {
    return parse_majors(observer.variable("ORCHESTRATE_CUDA"), "ORCHESTRATE_CUDA", registered);
  }
  return parse_majors(join(cuda, ","), "--cuda", registered);
}

std::vector<int> majors_on(Platform platform, std::vector<int> majors) {
  const int first = majors.front();
  std::erase_if(majors, [&](int major) { return major < platform.oldest_major(); });
  if (majors.empty()) {
    throw UsageError("NVIDIA has no CUDA {} for {}; it starts with CUDA {}", first, platform.name(),
                     platform.oldest_major());
  }
  return majors;
}

std::vector<BuildOptions> on_each_platform(const BuildOptions& options, const Strings& platforms) {
  std::vector<BuildOptions> each;
  for (const auto& word : split(join(platforms, ","), ", ")) {
    for (const Platform& platform : platforms_named(word, options.root)) {
      if (!std::ranges::count(each, platform, &BuildOptions::platform)) {
        each.push_back(options);
        each.back().platform = platform;
        each.back().names_platform = true;
      }
    }
  }
  if (each.empty() && !platforms.empty()) {
    throw UsageError("--platform: {}", unknown_platform(""));
  }
  // Where several are asked for, one that lacks the majors is passed over.
  const auto lacks_majors = [&](const BuildOptions& one) {
    const auto is_too_old = [&](const std::string& word) {
      return matches("[0-9][0-9]", word) && std::stoi(word) < one.platform.oldest_major();
    };
    return !options.cuda.empty() && std::ranges::all_of(split(join(options.cuda, ","), ", "), is_too_old);
  };
  if (!std::ranges::all_of(each, lacks_majors)) {
    for (const BuildOptions& one : each) {
      if (lacks_majors(one)) {
        log::warning(
            fmt::format("{} is left out, since NVIDIA has no CUDA {} for it", one.platform.name(), options.cuda[0]));
      }
    }
    std::erase_if(each, lacks_majors);
  }
  return each.empty() ? std::vector{options} : each;
}

bool names_majors(const Strings& cuda, Observer& observer) {
  return !cuda.empty() || !trim(observer.variable("ORCHESTRATE_CUDA")).empty();
}

std::vector<int> all_or_chosen_majors(const Strings& cuda, const std::vector<int>& registered) {
  if (cuda.empty()) {
    return registered;
  }
  return parse_majors(join(cuda, ","), "--cuda", registered);
}

} // namespace orchestrate
