// Reads the keys of a library's table that say where its headers and its file are.

#include "manifest/recipe.hpp"

#include "manifest/by_platform.hpp"
#include "manifest/declaration_rules.hpp"
#include "manifest/target.hpp"
#include "support/digest.hpp"
#include "support/error.hpp"
#include "support/quote.hpp"
#include "support/resources.hpp"

namespace orchestrate {
namespace {

Strings read_header_names(const Node& list) {
  Strings names = list.strings();
  if (names.empty() || join(names, "").find_first_of("\"\\\r\n") != std::string::npos) {
    list.location.fail("name at least one header, with / between folders and no quote or line break");
  }
  return names;
}

void read_headers(TableReader& reader, Recipe& recipe) {
  if (const Node* headers = reader.required("headers", fmt::format("[\"{}.h\"]", recipe.name))) {
    recipe.headers = read_header_names(*headers);
  }
  if (const Node* first = reader.optional("include-first")) {
    recipe.include_first = read_header_names(*first);
  }
  recipe.toolkit_headers = reader.strings("toolkit-headers");
  recipe.declared_in = reader.strings("declared-in");
  recipe.include_dirs = reader.strings("include-dirs");
  if (const Node* defines = reader.optional("defines")) {
    recipe.defines = defines->strings();
    for (const auto& define : recipe.defines) {
      if (!is_identifier(define.substr(0, define.find('='))) || define.find_first_of("\r\n") != std::string::npos ||
          define.ends_with('\\')) {
        defines->location.fail(quote(define) + " is not NAME or NAME=value on one line");
      }
    }
  }
}

void read_loading(TableReader& reader, Recipe& recipe) {
  if (const Node* soname = reader.required(
          "soname",
          fmt::format("\"lib{}.so.1\", with a value for each CUDA major; or, to build the library here, `sources`",
                      recipe.name))) {
    recipe.lacks_soname = soname->kind == Node::Kind::boolean && !soname->boolean();
    recipe.sonames = recipe.lacks_soname ? Strings{"the-soname-of-" + recipe.name} : soname->strings();
    if (recipe.sonames.empty() || contains(recipe.sonames, "") ||
        join(recipe.sonames, "").find('/') != std::string::npos) {
      soname->location.fail("expected a file name with no folder; to ship a file from the project, add `bundle`");
    }
  }
  recipe.bundle = reader.string("bundle");
  recipe.preload = reader.strings("preload");
  recipe.from_driver = reader.boolean("from-driver", false);
  recipe.soname_hides_major = reader.boolean("soname-hides-major", false);
  recipe.wheel_folder = reader.string("wheel-folder");
  recipe.supported_version_function = reader.identifier("supported-version-function");
  for (const Node& major : items_of(reader.optional("known-majors"))) {
    recipe.known_majors.push_back(static_cast<int>(major.integer(12, 99)));
  }
  if (const Node* platforms = reader.optional("known-platforms")) {
    recipe.known_platforms = read_platforms(*platforms);
  }
}

void read_symbol_lookup(TableReader& reader, Recipe& recipe) {
  constexpr std::string_view any_text = "\"...\"";
  recipe.symbols = reader.strings("symbols");
  if (const Node* table = reader.optional("proc-address")) {
    TableReader keys(*table);
    const Node* function = keys.required("function", any_text);
    const Node* typedefs = keys.required("typedefs", any_text);
    keys.finish();
    recipe.proc_address_function = function->string();
    recipe.proc_address_typedefs = typedefs->string();
  }
  if (const Node* table = reader.optional("variant")) {
    TableReader keys(*table);
    const Node* define = keys.required("define", any_text);
    const Node* variable = keys.required("variable", any_text);
    keys.finish();
    recipe.variant_define = define->string();
    recipe.variant_variable = variable->string();
  }
}

void read_package_names(TableReader& reader, Recipe& recipe) {
  const Node* packages = reader.optional("packages");
  if (!packages) {
    return;
  }
  TableReader sources(*packages);
  recipe.conda_packages = sources.strings("conda");
  recipe.pip_packages = sources.strings("pip");
  sources.finish();
  for (const auto* list : {&recipe.conda_packages, &recipe.pip_packages}) {
    if (matches_any({"-*|*\n-*"}, join(*list, "\n"))) {
      packages->location.fail("a package name cannot start with a dash");
    }
  }
}

void read_python_keys(TableReader& reader, Recipe& recipe) {
  recipe.style = read_style(reader.optional("style"));
  recipe.keeps_comments = reader.boolean("comments", true);
  if (const Node* supplement = reader.optional("supplement")) {
    recipe.supplement = fmt::format("bindings/supplements/{}.py", supplement->string());
    if (!resources().contains(recipe.supplement)) {
      supplement->location.fail("the catalogue has no such supplement; for a module of your own, use `additions`");
    }
  }
  if (const Node* additions = reader.optional("additions")) {
    recipe.additions = additions->string();
    if (!is_module_name(recipe.additions) || recipe.additions.ends_with(".py")) {
      additions->location.fail("expected the dotted name of a module of this project, such as \"acme._helpers\"");
    }
  }
  for (const Node& source : reader.entries("types-from")) {
    if (!is_module_name(source.name) || source.kind == Node::Kind::table) {
      source.location.fail(R"(expected a module in quotes and its types, as in { "other.cydriver" = ["CU*"] })");
    }
    recipe.types_from.push_back({.location = source.location, .module = source.name, .patterns = source.strings()});
  }
}

void read_sources(const Node& table, TableReader& reader, Recipe& recipe) {
  TargetSettings target = read_library_target(table, reader);
  recipe.when = target.when;
  if (table.find("sources")) {
    if (!recipe.bundle.empty()) {
      table.location.fail("a library is either built from `sources` or taken from `bundle`; remove one");
    }
    recipe.target = std::make_shared<const TargetSettings>(std::move(target));
    return;
  }
  recipe.library_dirs = reader.strings("library-dirs");
  for (const char* key : {"exclude", "package-include-dirs", "flags", "c-flags", "nvcc-flags", "architectures",
                          "link-flags", "package-library-dirs", "libraries", "provided-symbols", "uses", "group",
                          "relocatable-device-code", "precompile", "cudart"}) {
    if (const Node* value = table.find(key)) {
      value->location.fail("this key is for a library that is built here; add `sources`, or remove it");
    }
  }
}

/// A library that is built here is CUDA code, so the CUDA runtime's status and stream need no rule.
void assume_cuda_conventions(const Location& location, DeclarationRules& rules) {
  rules.finds_streams = true;
  if (!rules.status) {
    rules.status = {.location = location, .type = StatusRule::cuda_type, .is_assumed = true};
  }
}

} // namespace

void Recipe::require_platform(Platform platform) const {
  if (!exists_for(platform)) {
    Strings names;
    std::ranges::transform(known_platforms, std::back_inserter(names), [](auto each) { return quote(each.name()); });
    location.fail(fmt::format("{} does not exist for {}. To leave it out there, add `platforms = [{}]` to its table; "
                              "if you do have it there, give its `soname` and `known-platforms`",
                              name, platform.name(), join(names, ", ")));
  }
  if (platform.is_windows() && !lacks_soname && !std::ranges::all_of(sonames, is_dll_name)) {
    location.fail(
        fmt::format("'{0}' is not the name of a DLL. Give the file of each system, as in `soname = {{ linux = "
                    "{1}, windows = \"{2}.dll\" }}`, or add `platforms = [\"linux\"]` to the table",
                    sonames.front(), quote(sonames.front()), name));
  }
}

Recipe read_recipe(const Node& table) {
  Recipe recipe;
  recipe.name = table.name;
  recipe.location = table.location;
  recipe.fingerprint = digest_of(table.canonical());
  TableReader reader(table);
  // The manifest's reader has used these to put the table together.
  reader.optional("catalogue");
  reader.optional("cuda");
  reader.optional("platforms");
  reader.optional("in-style");
  read_headers(reader, recipe);
  read_loading(reader, recipe);
  read_symbol_lookup(reader, recipe);
  read_package_names(reader, recipe);
  recipe.prefixes = reader.strings("prefix");
  read_python_keys(reader, recipe);
  read_sources(table, reader, recipe);
  DeclarationRules rules = read_declaration_rules(reader);
  if (recipe.target) {
    assume_cuda_conventions(table.location, rules);
  }
  recipe.rules = std::make_shared<const DeclarationRules>(std::move(rules));
  reader.finish();
  return recipe;
}

} // namespace orchestrate
