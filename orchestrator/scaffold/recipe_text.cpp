// Finds where in a user's TOML new lines can go.

#include "scaffold/recipe_text.hpp"

#include "manifest/manifest.hpp"
#include "support/error.hpp"
#include "support/quote.hpp"

namespace orchestrate {
namespace {

/// Where that line starts, counting from 1.
size_t start_of_line(const std::string& text, size_t line) {
  size_t start = 0;
  for (; line > 1 && start < text.size(); --line) {
    start = std::min(text.find('\n', start), text.size() - 1) + 1;
  }
  return start;
}

std::string line_at(const std::string& text, size_t start) {
  return text.substr(start, text.find('\n', start) - start);
}

/// The end of the last line with a key under that heading, or nothing if no line is the heading.
std::optional<size_t> end_of_table(const std::string& text, const std::string& dotted_name) {
  const auto bare = [](const std::string& line) { return join(split(line.substr(0, line.find('#')), " \t\r\"'"), ""); };
  std::optional<size_t> end;
  for (size_t start = 0; start < text.size();) {
    const std::string line = line_at(text, start);
    start += line.size() + 1;
    if (end && matches("[[][[]*|[[][a-z]*", bare(line)) && bare(line).ends_with(']') && trim(line)[1] != '"') {
      break;
    }
    if (bare(line) == "[" + dotted_name + "]" || (end && !bare(line).empty())) {
      end = std::min(start, text.size());
    }
  }
  return end;
}

const Node* find_library_table(const Node& document, const std::string& library) {
  const Node* libraries = document.find("tool")->find("orchestrate")->find("library");
  return libraries ? libraries->find(library) : nullptr;
}

} // namespace

RecipeText::RecipeText(std::string manifest_text, std::string library)
    : text_(std::move(manifest_text)), library_(std::move(library)) {
  if (!find_library_table(parse_toml(text_, manifest_file_name), library_)) {
    text_ += fmt::format("\n[tool.orchestrate.library.{}]\n", is_identifier(library_) ? library_ : quote(library_));
  }
}

Node RecipeText::table() const { return *find_library_table(parse_toml(text_, manifest_file_name), library_); }

bool RecipeText::has_key(const std::string& key) const { return table().find(key) != nullptr; }

void RecipeText::add_keys(const propose::Entries& keys) { add("", keys); }

void RecipeText::add_rules(const propose::Rules& rules) {
  for (const auto& [section, entries] : rules) {
    add(section, entries);
  }
}

void RecipeText::add(const std::string& section, const propose::Entries& entries) {
  const Node library = table();
  const Node* const existing = section.empty() ? &library : library.find(section);
  propose::Entries added = entries;
  std::erase_if(
      added, [&](const propose::Entry& entry) { return existing && existing->find(replace_all(entry.key, "\"", "")); });
  if (added.empty()) {
    return;
  }

  const std::string library_name = "tool.orchestrate.library." + library_;
  const std::string name = section.empty() ? library_name : library_name + "." + section;
  std::optional<size_t> end = end_of_table(text_, name);
  // Where the user wrote `function.name = ...` in the library's table, TOML allows no heading for the section.
  const auto is_dotted = [&](const Node& rule) {
    return trim(line_at(text_, start_of_line(text_, rule.location.line))).starts_with(section + ".");
  };
  const bool has_dotted_keys = !end && existing && std::ranges::any_of(existing->children, is_dotted);
  std::string lines;
  for (const propose::Entry& entry : added) {
    lines += (has_dotted_keys ? section + "." : "") + entry.line();
  }
  if (has_dotted_keys) {
    end = end_of_table(text_, library_name);
  }
  std::string edited = text_;
  edited.insert(end.value_or(text_.size()), end ? lines : fmt::format("\n[{}]\n{}", name, lines));
  try {
    parse_toml(edited, manifest_file_name);
  } catch (const UsageError&) {
    throw UsageError("lines cannot be added to {0} as it is written; give it a heading of its own, [{0}]", name);
  }
  text_ = std::move(edited);
}

Strings RecipeText::retire_guesses(const Strings& declared) {
  const std::set<std::string> known(declared.begin(), declared.end());
  const Node library = table();
  Strings retired;
  for (const Node& section : library.children) {
    for (const Node& rule : matches("function|enum|struct", section.name) ? section.children : std::vector<Node>()) {
      if (rule.location.origin == Location::Origin::guess && !has_wildcard(rule.name) && !known.contains(rule.name)) {
        text_.insert(start_of_line(text_, rule.location.line), "# ");
        retired.push_back(rule.name);
      }
    }
  }
  return retired;
}

} // namespace orchestrate
