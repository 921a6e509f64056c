// Proposes a recipe in steps, each of which sees the library under the keys before it: where the header is, where the
// library is, what holds for all functions, and the rules.

#include "scaffold/header_recipe.hpp"

#include "bindgen/propose/library_keys.hpp"
#include "bindgen/surface/module.hpp"
#include "bindgen/surface/name_clash.hpp"
#include "build/describe.hpp"
#include "build/exports.hpp"
#include "build/library_workspace.hpp"
#include "scaffold/header_place.hpp"
#include "scaffold/library_place.hpp"
#include "scaffold/recipe_text.hpp"
#include "support/quote.hpp"

namespace orchestrate {
namespace {

Strings declared_names(const c::Declarations& declarations) {
  Strings names;
  const auto add = [&](const auto& items) {
    std::ranges::transform(items, std::back_inserter(names), &c::Declaration::name);
  };
  add(declarations.functions);
  add(declarations.macros);
  add(declarations.records);
  add(declarations.enums);
  std::ranges::transform(declarations.typedefs, std::back_inserter(names), &c::Type::alias);
  return names;
}

class Proposer {
public:
  Proposer(Workspace& workspace, const std::string& manifest_text, const std::string& name, const HeaderHints& hints)
      : workspace_(workspace), root_(workspace.manifest.root), name_(name), hints_(hints),
        header_(fs::absolute(hints.header).lexically_normal()), draft_(manifest_text, name),
        is_new_(draft_.text() != manifest_text) {}

  HeaderRecipe propose() {
    choose_major();
    if (is_new_) {
      find_headers();
      find_library();
    } else {
      scan_existing_library();
    }
    guess_library_keys();
    guess_rules();
    if (is_new_ && library_file_) {
      keep_to_major_of(*library_file_);
    }
    return {.manifest_text = draft_.text(), .warnings = warnings_, .notes = notes_};
  }

private:
  /// Any line's toolkit serves for guessing, and many headers need none.
  void choose_major() {
    Strings failures;
    for (const int major : workspace_.majors) {
      // What other libraries need of a toolkit does not matter here.
      std::erase_if(workspace_.manifest.libraries.at(major), [&](const Recipe& other) { return other.name != name_; });
      try {
        toolkit_library_dirs_ = workspace_.toolkit(major).library_dirs;
        major_ = major;
        return;
      } catch (const Error& error) {
        failures.emplace_back(error.what());
      }
    }
    major_ = workspace_.majors.front();
    why_no_toolkit_ = failures.front();
  }

  Manifest manifest_of(RecipeText draft) const {
    // A recipe needs this key, but nothing here depends on its value.
    if (is_new_) {
      draft.add_keys({{.key = "soname", .value = "false"}});
    }
    return with_only_libraries(parse_manifest(draft.text(), root_), {name_});
  }

  Recipe recipe_of(const RecipeText& draft) const { return manifest_of(draft).libraries.at(major_).front(); }

  void scan(const RecipeText& draft) {
    workspace_.manifest = manifest_of(draft);
    if (why_no_toolkit_) {
      workspace_.do_without_toolkit(major_);
    }
    declarations_ = c::deserialize(scan_library(workspace_, major_));
  }

  HeaderPlace::Surroundings surroundings() {
    HeaderPlace::Surroundings around = {.root = root_,
                                        .system_dirs = workspace_.toolchain->compiler(Language::cxx).include_dirs};
    for (const auto& folder : hints_.include_dirs) {
      around.more_include_dirs.push_back(fs::absolute(folder).lexically_normal());
    }
    if (!why_no_toolkit_) {
      around.toolkit_dirs = workspace_.toolkit(major_).include_dirs;
    }
    return around;
  }

  void find_headers() {
    if (contains(catalogue_names(), name_)) {
      draft_.add_keys({{.key = "catalogue", .value = "false"}});
      notes_.push_back(fmt::format("The catalogue has a checked recipe for {0}: `orchestrate add {0}`.", name_));
    }
    HeaderPlace place(header_, surroundings());
    for (const auto& header : hints_.include_first) {
      place.include_first(header);
    }
    while (true) {
      RecipeText attempt = draft_;
      attempt.add_keys(place.keys());
      try {
        scan(attempt);
        draft_ = std::move(attempt);
        break;
      } catch (const UsageError&) {
        throw;
      } catch (const Error& error) {
        if (!place.include_what_is_missing(error.what())) {
          throw Error("{}{}", error.what(),
                      why_no_toolkit_ ? "\nThe header was read without CUDA's: " + *why_no_toolkit_ : "");
        }
      }
    }
    if (declarations_.functions.empty()) {
      warnings_.emplace_back("the header declares no function itself; name the headers that do in `declared-in`");
    }
  }

  void find_library() {
    LibraryQuest quest = {.root = root_,
                          .header = header_,
                          .stems =
                              guess_library_stems(name_, header_, propose::guess_prefix(declarations_, header_.stem())),
                          .soname = hints_.soname,
                          .known_folders = toolkit_library_dirs_,
                          .cuda_major = major_};
    append(quest.known_folders, workspace_.toolchain->compiler(Language::cxx).library_dirs);
    library_file_ = find_library_file(quest, declarations_);
    draft_.add_keys(library_keys(quest, library_file_));
    if (!library_file_ && hints_.soname.empty()) {
      warnings_.emplace_back(
          "no library was found that exports the header's functions; set `soname` to its file's name");
    }
  }

  void keep_to_major_of(const fs::path& file) {
    const std::optional<int> major = cuda_major_of(file);
    const std::vector<int>& lines = workspace_.manifest.majors;
    if (major && !contains(lines, *major)) {
      warnings_.push_back(
          fmt::format("{} is for CUDA {}; add that to the project's `cuda`, or get the library for one of its lines",
                      file.string(), *major));
    } else if (major && lines.size() > 1) {
      draft_.add_keys(
          {{.key = "cuda", .value = fmt::format("[{}]", *major), .evidence = "the library links to that major's"}});
    }
  }

  void scan_existing_library() {
    const std::vector<Recipe> recipes = manifest_of(draft_).libraries.at(major_);
    const auto is_given = [&](const fs::path& header) { return header.filename() == header_.filename(); };
    if (recipes.empty() || std::ranges::none_of(recipes.front().headers, is_given)) {
      throw UsageError(
          "the project already has the library '{}', and on CUDA {} its `headers` lack {}; add that there, "
          "or give the new library another name",
          name_, major_, header_.filename().string());
    }
    scan(draft_);
    library_file_ = find_real_library(workspace_, recipes.front(), major_);
    if (!hints_.soname.empty() && !contains(recipes.front().sonames, hints_.soname)) {
      warnings_.emplace_back("--soname was not used, since the recipe has that key; change it there");
    }
    if (const Strings retired = draft_.retire_guesses(declared_names(declarations_)); !retired.empty()) {
      notes_.push_back("The guesses for what the headers no longer declare are commented out: " + join(retired, ", "));
    }
  }

  void guess_library_keys() {
    const Recipe recipe = recipe_of(draft_);
    const model::Library library = model::build(recipe, major_, declarations_, nullptr);
    propose::Entries keys;
    const std::string prefix =
        hints_.prefix.empty() ? propose::guess_prefix(declarations_, header_.stem()) : hints_.prefix;
    if (recipe.prefixes.empty() && !prefix.empty()) {
      keys.push_back({.key = "prefix",
                      .value = quote(prefix),
                      .evidence = hints_.prefix.empty() ? "most functions start so" : ""});
    }
    if (const auto status = propose::guess_status(library); status && !library.status) {
      keys.push_back(*status);
    }
    if (const auto handles = propose::guess_handles(library); handles && recipe.rules->handles.empty()) {
      keys.push_back(*handles);
    }
    draft_.add_keys(keys);
    if (library_file_) {
      warn_of_unexported(library);
    }
  }

  void warn_of_unexported(const model::Library& library) {
    const std::set<std::string> exports = exports_of(*library_file_);
    const auto is_missing = [&](const model::Function& function) {
      return !function.is_wrapper &&
             std::ranges::none_of(function.usual.symbols, [&](const auto& symbol) { return exports.contains(symbol); });
    };
    if (const auto count = std::ranges::count_if(library.functions, is_missing); count > 0) {
      warnings_.push_back(
          fmt::format("{} does not export {} of the {} functions, {} for one, so a call of those raises; "
                      "`orchestrate coverage {}` lists them",
                      library_file_->string(), count, library.functions.size(),
                      std::ranges::find_if(library.functions, is_missing)->name, name_));
    }
  }

  /// Proves that the rules apply, and gives a new name to each declaration that clashes.
  void guess_rules() {
    const Recipe basis = recipe_of(draft_);
    const model::Library unruled = model::build(basis, major_, declarations_, nullptr);
    propose::Renames renames;
    while (true) {
      RecipeText attempt = draft_;
      attempt.add_rules(propose::guess_rules(unruled, renames));
      const Recipe recipe = recipe_of(attempt);
      const model::Library library = model::build(recipe, major_, declarations_, nullptr);
      try {
        surface::build(library);
        append(warnings_, library.warnings);
        draft_ = std::move(attempt);
        return;
      } catch (const surface::NameClash& clash) {
        std::string& new_name = renames[clash.section][clash.c_name];
        // A rule that settles nothing, as when two declarations share a C name, would be tried for ever.
        if (new_name.size() > clash.name.size()) {
          throw;
        }
        new_name = clash.name + "_";
      }
    }
  }

  Workspace& workspace_;
  const fs::path root_;
  const std::string& name_;
  const HeaderHints& hints_;
  const fs::path header_;
  RecipeText draft_;
  const bool is_new_;

  int major_ = 0;
  std::optional<std::string> why_no_toolkit_;
  Strings toolkit_library_dirs_;
  c::Declarations declarations_;
  std::optional<fs::path> library_file_;
  Strings warnings_;
  Strings notes_;
};

} // namespace

HeaderRecipe propose_from_header(const BuildOptions& options, const std::string& manifest_text, const std::string& name,
                                 const HeaderHints& hints) {
  BuildOptions on_any_line = options;
  if (options.cuda.empty()) {
    on_any_line.cuda = {"all"};
  }
  const auto load_project = [&](Observer&) { return parse_manifest(manifest_text, options.root); };
  HeaderRecipe recipe;
  work_on_libraries(on_any_line, {.load_project = load_project},
                    [&](Workspace& workspace) { recipe = Proposer(workspace, manifest_text, name, hints).propose(); });
  return recipe;
}

} // namespace orchestrate
