// Proposes a recipe in two rounds. The first describes the header with no rules. The second guesses
// rules from that description, and describes it again to prove that they apply.

#include "scaffold/header_recipe.hpp"

#include "bindgen/propose/file_keys.hpp"
#include "bindgen/propose/proposal.hpp"
#include "bindgen/surface/name_clash.hpp"
#include "build/describe.hpp"
#include "build/library_workspace.hpp"
#include "rules/mentions.hpp"
#include "support/elf.hpp"
#include "support/error.hpp"
#include "support/quote.hpp"

#include <nlohmann/json.hpp>

namespace orchestrate {
namespace {

using nlohmann::json;

/// The start of the library's table: its name, and the keys that find its header.
std::string table_opening(const std::string& name, const fs::path& header, const Strings& include_dirs,
                          const fs::path& root) {
  std::string text = fmt::format("\n[tool.orchestrate.library.{}]\n", is_identifier(name) ? name : quote(name));
  if (contains(catalogue_names(), name)) {
    text += "catalogue = false\n";
  }
  Strings absolute_dirs;
  for (const auto& folder : include_dirs) {
    absolute_dirs.push_back(fs::absolute(folder));
  }
  const HeaderFile file = {.path = header,
                           .includes = find_mentions(os::read_file(header).value_or(""), Syntax::c).files,
                           .has_own_folder = fs::is_directory(header.parent_path() / header.stem())};
  return text + propose_header_keys(file, absolute_dirs, root);
}

/// The first shared library with one of the stems. An earlier stem counts for more than an earlier folder.
std::optional<LibraryFile> find_library_file(const Strings& stems, const Strings& folders) {
  Observer observer;
  for (const auto& stem : stems) {
    for (const fs::path folder : folders) {
      for (const auto& name : observer.list(folder)) {
        if (!names_shared_library(name, stem)) {
          continue;
        }
        // A file of that name may be a linker script.
        if (const auto library = elf::read_shared_library(folder / name)) {
          return LibraryFile{.path = fs::absolute(folder / name), .soname = library->soname};
        }
      }
    }
  }
  return std::nullopt;
}

/// A manifest that ends in the library's table, which still lacks its soname and rules.
struct Draft {
  fs::path root;
  std::string library;
  std::string text;

  Manifest with_rules(const std::string& rules) const {
    // A recipe needs a soname, but a description does not depend on it.
    return parse_manifest(text + "soname = \"-\"\n" + rules, root);
  }
};

/// Tries rules out on a draft. The tools and the toolkit are looked for once, however many tries it takes.
class Trials {
public:
  struct Result { // NOLINT(bugprone-exception-escape): moving a json value does not throw
    std::string rules;
    /// The library under those rules.
    json description;
  };

  Trials(Workspace& workspace, const Draft& draft) : workspace_(workspace), draft_(draft) { choose_toolkit(); }

  /// Proposes rules from the description `basis`, with a new name for each declaration that clashes.
  Result propose(const json& basis, const std::string& stated_prefix) {
    Renames renames;
    while (true) {
      const std::string rules = propose_recipe(draft_.library, basis, stated_prefix, renames);
      try {
        return {.rules = rules, .description = describe(rules)};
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

private:
  /// Any line's toolkit serves for guessing, and many headers need none.
  void choose_toolkit() {
    Strings failures;
    for (const int major : workspace_.majors) {
      try {
        workspace_.toolkit(major);
        major_ = major;
        return;
      } catch (const Error& error) {
        failures.emplace_back(error.what());
      }
    }
    major_ = workspace_.majors.front();
    why_no_toolkit_ = failures.front();
    workspace_.do_without_toolkit(major_);
  }

  json describe(const std::string& rules) {
    workspace_.manifest = with_only_libraries(draft_.with_rules(rules), {draft_.library});
    try {
      return describe_libraries(workspace_, major_)[draft_.library];
    } catch (const UsageError&) {
      throw;
    } catch (const Error& error) {
      if (!why_no_toolkit_) {
        throw;
      }
      throw Error("{}\nThe header was read without CUDA's: {}", error.what(), *why_no_toolkit_);
    }
  }

  Workspace& workspace_;
  const Draft& draft_;
  int major_ = 0;
  std::optional<std::string> why_no_toolkit_;
};

/// Looks for the library's file in the usual folders, and then where the linker would.
std::string guess_library_keys(const Workspace& workspace, const Draft& draft, const fs::path& header,
                               const json& functions) {
  const Strings stems = guess_library_stems(draft.library, header, guess_prefix(functions));
  Strings folders = guess_library_folders(header, draft.root);
  append(folders, workspace.toolchain->compiler(Language::cxx).library_dirs);
  return propose_library_keys(find_library_file(stems, folders), stems.front(), draft.root);
}

} // namespace

HeaderRecipe propose_from_header(const BuildOptions& options, const std::string& manifest_text, const std::string& name,
                                 const HeaderHints& hints) {
  const fs::path header = fs::absolute(hints.header).lexically_normal();
  const std::string opening = table_opening(name, header, hints.include_dirs, options.root);
  const Draft draft = {.root = options.root, .library = name, .text = manifest_text + opening};
  const LibraryChoice choice = {.names = {name}, .load_project = [&](Observer&) { return draft.with_rules(""); }};
  BuildOptions on_any_line = options;
  if (options.cuda.empty()) {
    on_any_line.cuda = {"all"};
  }

  HeaderRecipe recipe;
  work_on_libraries(on_any_line, choice, [&](Workspace& workspace) {
    Trials trials(workspace, draft);
    const json nothing_known = {{"functions", json::object()}, {"enums", json::object()}};
    const json description = trials.propose(nothing_known, hints.prefix).description;

    recipe = {.text = opening};
    if (description["functions"].empty()) {
      recipe.warnings = {"the header declares no function itself; name the headers that do in `declared-in`"};
    }
    if (hints.soname.empty()) {
      recipe.text += guess_library_keys(workspace, draft, header, description["functions"]);
    } else {
      recipe.text += fmt::format("soname = {}\n", quote(hints.soname));
    }
    recipe.text += trials.propose(description, hints.prefix).rules;
  });
  return recipe;
}

} // namespace orchestrate
