#include "engine/graph.hpp"

namespace orchestrate {

Strings Action::prerequisites() const {
  Strings paths = inputs;
  for (const auto& file : offered) {
    paths.push_back(file.second);
  }
  return paths;
}

std::string Graph::real_path(const std::string& path) const {
  const size_t slash = std::min(path.find('/'), path.size());
  const auto mount = mounts.find(path.substr(0, slash));
  return mount == mounts.end() ? path : mount->second + path.substr(slash);
}

std::string Graph::with_real_paths(const std::string& text) const {
  constexpr std::string_view separators = " \n\t'\"`=(:,";
  std::string result;
  for (size_t start = 0; start < text.size();) {
    const size_t end = std::min(text.find_first_of(separators, start), text.size());
    const std::string word = text.substr(start, end - start);
    const size_t option = word.starts_with("-I") || word.starts_with("-L") ? 2 : 0;
    const bool is_path = option > 0 || word.find('/') != std::string::npos || word.size() == text.size();
    result += (is_path ? word.substr(0, option) + real_path(word.substr(option)) : word) + text.substr(end, 1);
    start = end + 1;
  }
  return result;
}

} // namespace orchestrate
