// Derives the include path, and the scanner's idea of a library's own files, from recipes.

#include "rules/library_headers.hpp"

#include "rules/compiling.hpp"
#include "rules/user_flags.hpp"
#include "toolchain/flags.hpp"

namespace orchestrate::rules {
namespace {

bool is_all_from_toolkit(const Recipe& recipe) {
  return std::all_of(recipe.headers.begin(), recipe.headers.end(),
                     [&](const std::string& header) { return contains(recipe.toolkit_headers, header); });
}

void add_include_folders(std::span<const Recipe> libraries, const Mount& root, std::vector<IncludeFolder>& folders) {
  for (const Recipe& recipe : libraries) {
    for (const auto& written : recipe.include_dirs) {
      if (IncludeFolder folder = {.path = root.at(written).text}; !contains(folders, folder)) {
        folders.push_back(std::move(folder));
      }
    }
  }
  if (!std::all_of(libraries.begin(), libraries.end(), is_all_from_toolkit)) {
    folders.push_back({.path = root.name, .use = IncludeFolder::Use::quoted_only});
  }
}

/// A pattern that matches this path.
std::string literal_pattern(const std::string& path) { return replace_all(replace_all(path, "[", "[[]"), "|", "?"); }

} // namespace

std::vector<IncludeFolder> library_include_folders(Context& context, std::span<const Recipe> libraries) {
  std::vector<IncludeFolder> folders;
  add_include_folders(libraries, context.project(), folders);
  for (const auto& step : steps_of_libraries(libraries)) {
    folders.push_back({.path = context.steps.at(step).folder});
  }
  for (const Recipe& recipe : libraries) {
    for (const auto& folder : recipe.target ? recipe.target->package_include_dirs : Strings()) {
      folders.push_back({.path = context.mount_package_folder(folder, recipe.name).name});
    }
  }
  for (const Context::Dependency& dependency : context.dependencies()) {
    add_include_folders(dependency.manifest->libraries.at(context.major()), dependency.root, folders);
  }
  for (const Mount& folder : context.toolkit_includes()) {
    folders.push_back({.path = folder.name});
  }
  return folders;
}

CompileSettings library_settings(Context& context, const Recipe& recipe) {
  CompileSettings settings = base_settings(context);
  // The code only forwards arguments, which deeper optimisation would not make faster.
  settings.optimisation = CompileSettings::Optimisation::least;
  settings.has_exceptions = recipe.target != nullptr;
  settings.is_generated = true;
  settings.include_folders = library_include_folders(context, {&recipe, 1});
  if (recipe.target) {
    // The header must read as it does to the library's own sources.
    settings.user_flags = with_project_paths(context, recipe.target->flags);
    for (const Flag& flag : parse_flags(with_project_paths(context, recipe.target->nvcc_flags))) {
      if (matches("-D|-U|-I", flag.option)) {
        append(settings.user_flags, flag.words);
      }
    }
  }
  return settings;
}

Strings steps_of_libraries(std::span<const Recipe> libraries) {
  Strings steps;
  for (const Recipe& recipe : libraries) {
    for (const auto& step : recipe.target ? recipe.target->used.steps : Strings()) {
      append_unique(steps, step);
    }
  }
  return steps;
}

Strings own_file_patterns(const Context& context, const Recipe& recipe) {
  Strings patterns;
  for (const auto& pattern : recipe.declared_in) {
    patterns.push_back("*/" + pattern);
  }
  for (const auto& header : recipe.headers) {
    // The inner folders of the C and C++ libraries have common names, such as types.h and platform.h.
    patterns.push_back(fmt::format("!/*/bits/{0}|/*/include/__*/{0}", literal_pattern(header)));
    patterns.push_back((header.starts_with('/') ? "" : "*/") + literal_pattern(header));
  }
  if (!recipe.declared_in.empty() || is_all_from_toolkit(recipe)) {
    return patterns;
  }
  for (const auto& header : recipe.include_first) {
    patterns.push_back("!*/" + literal_pattern(header));
  }
  for (const Recipe& other : context.libraries()) {
    if (other.name == recipe.name || is_all_from_toolkit(other)) {
      continue;
    }
    for (const auto& header : other.headers) {
      patterns.push_back("!*/" + literal_pattern(header));
    }
  }
  patterns.push_back(context.project().name + "/*");
  for (const auto& step : steps_of_libraries({&recipe, 1})) {
    patterns.push_back(context.steps.at(step).folder + "/*");
  }
  for (const auto& folder : recipe.include_dirs) {
    if (folder.starts_with('/') && !folder.starts_with("/usr/")) {
      patterns.push_back(literal_pattern(context.in_project(folder).text) + "/*");
    }
  }
  return patterns;
}

} // namespace orchestrate::rules
