#include "cli/header_recipe.hpp"

#include "bindgen/propose/proposal.hpp"
#include "bindgen/surface/name_clash.hpp"
#include "build/describe.hpp"
#include "rules/mentions.hpp"
#include "support/elf.hpp"
#include "support/log.hpp"
#include "support/quote.hpp"

namespace orchestrate::cli {
namespace {

using nlohmann::json;

std::string relative_to(const fs::path& root, const fs::path& path) {
  const fs::path full = fs::absolute(path).lexically_normal();
  const fs::path relative = full.lexically_relative(root);
  return relative.empty() || *relative.begin() == ".." ? full : relative;
}

std::string header_keys(const Arguments& arguments, const fs::path& root, const fs::path& header) {
  const fs::path folder = header.parent_path();
  Strings folders = {quote(relative_to(root, folder))};
  // A header in acme/ that includes <acme/types.h> is meant to be found from the folder above.
  if (std::ranges::any_of(find_mentions(os::read_file(header).value_or(""), false).files, [&](const fs::path& file) {
        return file.has_parent_path() && *file.begin() == folder.filename();
      })) {
    append_unique(folders, quote(relative_to(root, folder.parent_path())));
  }
  for (const auto& other : arguments.include_dirs) {
    append_unique(folders, quote(relative_to(root, other)));
  }
  std::string keys =
      fmt::format("headers = [{}]\ninclude-dirs = [{}]\n", quote(header.filename().string()), join(folders, ", "));
  // Under /usr, whatever a header includes is otherwise taken for the system's.
  const fs::path own = fs::is_directory(folder / header.stem()) ? header.stem() : folder.filename();
  if (header.string().starts_with("/usr/") && !matches("include|*-linux-*", own)) {
    keys += fmt::format("declared-in = [{}]  # guess\n", quote(own.string() + "/*"));
  }
  return keys;
}

/// Looks for the library's file beside the header, in the project's usual folders, and where the linker would.
std::string guess_file_keys(const fs::path& root, const fs::path& header, const Strings& stems) {
  Observer observer;
  Strings folders = {header.parent_path()};
  for (const auto& base : {header.parent_path().parent_path(), root}) {
    append(folders, {base / "lib", base / "lib64", base / "build", base});
  }
  append(folders, probe_compiler(observer, Language::cxx).library_dirs);
  for (const auto& stem : stems) {
    for (const fs::path folder : folders) {
      for (const auto& name : observer.list(folder)) {
        const bool fits = name == "lib" + stem + ".so" || name.starts_with("lib" + stem + ".so.");
        if (const auto library = fits ? elf::read_shared_library(folder / name) : std::nullopt) {
          const std::string place = relative_to(root, folder / name);
          return fmt::format("soname = {}  # guess\n", quote(library->soname.empty() ? name : library->soname)) +
                 (place.starts_with('/') ? "" : fmt::format("bundle = {}  # guess\n", quote(place)));
        }
      }
    }
  }
  return fmt::format("soname = {}  # guess: no such file was found\n", quote("lib" + stems[0] + ".so"));
}

/// The likely values of `-l`, as "z" is for zlib.h.
Strings library_stems(const std::string& name, const fs::path& header, const json& description) {
  const std::string stem = lower(header.stem());
  return {name, stem.substr(stem.starts_with("lib") ? 3 : 0),
          stem.substr(0, stem.size() - (stem.ends_with("lib") ? 3 : 0)), lower(guess_prefix(description["functions"]))};
}

/// Any line's toolkit serves for guessing, and many headers need none.
json describe_with_any_toolkit(Workspace& workspace) {
  std::string lack;
  for (const int major : workspace.majors) {
    try {
      workspace.toolkit(major);
    } catch (const Error& error) {
      lack = lack.empty() ? error.what() : lack;
      continue;
    }
    return describe_libraries(workspace, major);
  }
  workspace.do_without_toolkit(workspace.majors.front());
  try {
    return describe_libraries(workspace, workspace.majors.front());
  } catch (const UsageError&) {
    throw;
  } catch (const Error& error) {
    throw Error("{}\nThe header was read without CUDA's: {}", error.what(), lack);
  }
}

json describe(const Arguments& arguments, Manifest manifest, const std::string& name) {
  for (auto& [major, recipes] : manifest.libraries) {
    manifest.extensions[major].clear();
    std::erase_if(recipes, [&](const Recipe& recipe) { return recipe.name != name; });
  }
  BuildOptions options = arguments.build;
  options.cuda = options.cuda.empty() ? Strings{"all"} : options.cuda;
  Observer observer;
  json description;
  until_inputs_settle(observer, [&] {
    Workspace workspace(options, observer, manifest);
    description = describe_with_any_toolkit(workspace)[name];
  });
  return description;
}

} // namespace

std::string header_recipe(const Arguments& arguments, const fs::path& root, const std::string& manifest_text,
                          const std::string& name) {
  const fs::path header = fs::absolute(arguments.header).lexically_normal();
  const std::string opening =
      fmt::format("\n[tool.orchestrate.library.{}]\n{}{}", is_identifier(name) ? name : quote(name),
                  contains(catalogue_names(), name) ? "catalogue = false\n" : "", header_keys(arguments, root, header));

  // Returns the keys proposed from `basis`, with a new name for each clash, and what they describe.
  const auto try_out = [&](const json& basis) {
    for (Renames renames;;) {
      const std::string keys = propose_recipe(name, basis, arguments.prefix, renames);
      try {
        return std::pair(
            keys, describe(arguments, parse_manifest(manifest_text + opening + "soname = \"-\"\n" + keys, root), name));
      } catch (const surface::NameClash& clash) {
        // A rule that settles nothing, as when two declarations share a C name, would be tried for ever.
        if (std::exchange(renames[clash.section][clash.c_name], clash.name + "_").size() > clash.name.size()) {
          throw;
        }
      }
    }
  };
  const json description = try_out({{"functions", json::object()}, {"enums", json::object()}}).second;
  if (description["functions"].empty()) {
    log::warning("the header declares no function itself; name the headers that do in `declared-in`");
  }
  const std::string file_keys = arguments.soname.empty()
                                    ? guess_file_keys(root, header, library_stems(name, header, description))
                                    : fmt::format("soname = {}\n", quote(arguments.soname));
  return opening + file_keys + try_out(description).first;
}

} // namespace orchestrate::cli
