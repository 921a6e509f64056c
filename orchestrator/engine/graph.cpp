// Keeps a graph consistent while it grows, and translates the paths under its mounts.

#include "engine/graph.hpp"

namespace orchestrate {
namespace {

/// Relative, and the only spelling of its file: no empty part, "." or "..".
bool is_plain_path(const std::string& path) {
  const Strings parts = split(path, "/");
  return !parts.empty() && join(parts, "/") == path && !contains(parts, ".") && !contains(parts, "..");
}

/// Whether the first line is quoted from a source: after a gutter, as in "   12 | #include <python/x.h>", or above a
/// line that points into it.
bool starts_with_quoted_source(std::string_view text) {
  const size_t end = std::min(text.find('\n'), text.size());
  const std::string line = without_colours(text.substr(0, end));
  if (const size_t bar = line.find_first_not_of(" 0123456789+"); bar > 0 && bar < line.size() && line[bar] == '|') {
    return true;
  }
  const std::string next = without_colours(text.substr(end, text.find('\n', end + 1) - end));
  return next.find('^') != std::string::npos && next.find_first_not_of("\n\t ^~") == std::string::npos;
}

} // namespace

void Graph::claim(const std::string& path, const std::string& claimant) {
  if (!is_plain_path(path)) {
    throw GraphError(fmt::format("'{}', {}, is no plain relative path", path, claimant));
  }
  if (const auto same = owners_.find(path); same != owners_.end()) {
    throw GraphError(fmt::format("{} is both {} and {}", path, same->second, claimant));
  }
  for (size_t slash = path.find('/'); slash != std::string::npos; slash = path.find('/', slash + 1)) {
    if (const auto above = owners_.find(path.substr(0, slash)); above != owners_.end()) {
      throw GraphError(fmt::format("{}, {}, lies within {}, {}", path, claimant, above->first, above->second));
    }
  }
  if (const auto below = owners_.lower_bound(path + "/");
      below != owners_.end() && below->first.starts_with(path + "/")) {
    throw GraphError(fmt::format("{}, {}, lies within {}, {}", below->first, below->second, path, claimant));
  }
  owners_[path] = claimant;
}

Mount Graph::add_mount(const std::string& name, const std::string& folder) {
  if (name.find('/') != std::string::npos) {
    throw GraphError(fmt::format("the name of the mount {} holds a slash", name));
  }
  if (const auto known = mounts_.find(name); known == mounts_.end() || known->second != folder) {
    claim(name, "the mount of " + folder);
    mounts_[name] = folder;
  }
  return {.name = name, .folder = folder};
}

LiteralPath Graph::add_literal(const std::string& path, std::string content) {
  if (const auto known = literals_.find(path); known == literals_.end() || known->second != content) {
    claim(path, "a literal");
    literals_[path] = std::move(content);
  }
  return {path};
}

void Graph::add(Action action) {
  if (!labels_.insert(action.label).second) {
    throw GraphError(fmt::format("two actions have the label '{}'", action.label));
  }
  const Command* const command = action.command();
  if (action.outputs.empty() || (command && command->argv.empty())) {
    throw GraphError(fmt::format("'{}' has no output, or no program to run", action.label));
  }
  for (const OutputPath& output : action.outputs) {
    claim(output.text, fmt::format("an output of '{}'", action.label));
    producers_[output.text] = actions_.size();
  }
  actions_.push_back(std::move(action));
}

std::optional<size_t> Graph::producer_of(const std::string& path) const {
  const auto producer = producers_.find(path);
  if (producer == producers_.end()) {
    return std::nullopt;
  }
  return producer->second;
}

std::optional<std::string> Graph::locate(const std::string& path) const {
  if (path.starts_with('/')) {
    return path;
  }
  // The first part decides, since `claim` lets no literal or output lie under a mount's name.
  const size_t slash = std::min(path.find('/'), path.size());
  const auto mount = mounts_.find(path.substr(0, slash));
  if (mount == mounts_.end()) {
    return std::nullopt;
  }
  return mount->second + path.substr(slash);
}

std::string Graph::with_real_paths(const std::string& text) const {
  constexpr std::string_view separators = " \n\t'\"`=(:,\x1b";
  std::string result;
  for (size_t start = 0; start < text.size();) {
    const std::string_view rest = std::string_view(text).substr(start);
    const bool is_quoted = (start == 0 || text[start - 1] == '\n') && starts_with_quoted_source(rest);
    if (const size_t kept = is_quoted ? std::min(rest.find('\n'), rest.size()) : colour_code_length(rest); kept > 0) {
      result += rest.substr(0, kept);
      start += kept;
      continue;
    }
    const size_t end = std::min(text.find_first_of(separators, start), text.size());
    const std::string word = text.substr(start, end - start);
    if (word.starts_with("-I") || word.starts_with("-L")) {
      result += word.substr(0, 2) + shown_path(word.substr(2));
    } else if (word.find('/') != std::string::npos || word.size() == text.size()) {
      result += shown_path(word);
    } else {
      // In a sentence, a mount's bare name is more likely an ordinary word.
      result += word;
    }
    const size_t separator = std::max<size_t>(1, colour_code_length(std::string_view(text).substr(end)));
    result += text.substr(end, separator);
    start = end + separator;
  }
  return result;
}

} // namespace orchestrate
