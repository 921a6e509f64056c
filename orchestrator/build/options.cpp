// Reads the values of --cuda and ORCHESTRATE_CUDA.

#include "build/options.hpp"

#include "engine/observer.hpp"
#include "manifest/manifest.hpp"
#include "support/error.hpp"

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

} // namespace

std::vector<int> chosen_majors(const Strings& cuda, const std::vector<int>& registered, Observer& observer) {
  if (cuda.empty()) {
    return parse_majors(observer.variable("ORCHESTRATE_CUDA"), "ORCHESTRATE_CUDA", registered);
  }
  return parse_majors(join(cuda, ","), "--cuda", registered);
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
