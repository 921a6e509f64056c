// Turns requests for a compile or a link into actions. The flags are the dialect's business.

#include "rules/compiling.hpp"

#include "rules/cross_python.hpp"
#include "rules/libraries_to_link.hpp"
#include "support/elf.hpp"

namespace orchestrate::rules {
namespace {

void add_run_path_removal(Context& context, const Link& link, const OutputPath& linked, const Strings& folders) {
  Ingredients ingredients = context.toolchain.generator_identity();
  ingredients.push_back(Ingredient::setting("the compiler's run paths", join(folders, ":")));
  const Function remove = [folders](const Strings& inputs, unsigned /*threads*/) {
    return Strings{elf::without_run_paths(inputs.front(), folders)};
  };
  context.graph().add({.label = "relocate " + link.subject,
                       .product = link.product,
                       .ingredients = std::move(ingredients),
                       .inputs = {linked},
                       .outputs = {link.output},
                       .work = remove});
}

/// The fetched linker cannot be watched, and reports no archive that it takes nothing from, or for Windows none at all.
void add_named_files(Context& context, const Command& link, std::vector<Input>& inputs) {
  constexpr std::string_view whole = "-wholearchive:";
  for (const auto& word : Strings(link.argv.begin() + 2, link.argv.end())) {
    std::optional<SourcePath> file;
    const std::string path = word.substr(word.starts_with(whole) ? whole.size() : 0);
    if (word.starts_with("-l")) {
      file = find_in_folders(context, link.search_dirs, word.substr(2));
    } else if (const auto real = context.graph().locate(path); real && context.observer.is_file(*real)) {
      file = {.text = path, .real = *real};
    }
    if (file && !contains(inputs, Input(*file))) {
      inputs.emplace_back(*file);
    }
  }
}

/// What is found only at import on Linux fails the link on Windows.
std::string advice_for_dll(const Compiler& compiler, const Link& link) {
  std::string advice = "\nOn Windows, each symbol must be defined by the target's `sources` or `libraries`.";
  if (link.python_api == Link::PythonApi::none) {
    advice += " Only a module may use Python.";
  } else {
    advice += fmt::format(" If {} is not, the name in PyMODINIT_FUNC or PYBIND11_MODULE is not the module's.",
                          renamed_init_function);
  }
  if (compiler.fetched && !compiler.fetched->has_cxx_library) {
    advice += fmt::format(" For the C++ library, add --cxx to {}.", command_that_installs(compiler.platform));
  }
  return advice;
}

} // namespace

CompileSettings base_settings(const Context& context) {
  return {.defines = {fmt::format("ORCHESTRATE_CUDA_MAJOR={}", context.major())}};
}

void include_python(Context& context, const Compiler& compiler, CompileSettings& settings) {
  if (!context.platform.is_native()) {
    settings.include_folders.push_back({.path = cross_python_folder});
    return;
  }
  const Mount headers = context.graph().add_mount("python", context.toolchain.python_headers());
  settings.include_folders.push_back({.path = headers.name});
  // Debian's pyconfig.h includes one from /usr/include, where a compiler with a sysroot does not look.
  if (headers.folder.starts_with("/usr/include/") && !contains(compiler.include_dirs, "/usr/include")) {
    settings.include_folders.push_back({.path = "/usr/include", .use = IncludeFolder::Use::after_system});
  }
}

void keep_to_limited_api(Context& context, CompileSettings& settings) {
  if (context.toolchain.python().has_limited_api()) {
    settings.defines.push_back(limited_api_define());
    settings.include_folders.insert(settings.include_folders.begin(), {.path = limited_api_folder});
  }
}

Dialect host_dialect(Context& context, Language language) {
  return {context.toolchain.compiler(language), context.configuration};
}

OutputPath object_path(const Context& context, const std::string& stem) {
  return {context.platform.object_file("objects/" + stem)};
}

OutputPath linked_path(const Context& context, const std::string& stem) {
  return {context.platform.shared_object_file("modules/" + stem)};
}

Ingredients compiler_ingredients(Context& context, const Compiler& host, Ingredients identity, const Command& command) {
  // Flags also reach a compiler through variables.
  Strings words = command.argv;
  for (const Ingredient& ingredient : identity) {
    if (ingredient.kind == Ingredient::Kind::variable) {
      words.push_back(ingredient.value);
    }
  }
  std::ranges::move(context.toolchain.processor_identity(host, words), std::back_inserter(identity));
  return identity;
}

OutputPath add_compile(Context& context, const Compile& compile, Language language) {
  const Dialect dialect = host_dialect(context, language);
  return add_compile(context, compile, dialect.compile(compile.settings, compile.source.text(), compile.object.text),
                     dialect.compiler().identity);
}

OutputPath add_compile(Context& context, const Compile& compile, CompileCommands commands,
                       const Ingredients& identity) {
  std::vector<Input> inputs = compile.headers;
  if (!contains(inputs, compile.source)) {
    inputs.push_back(compile.source);
  }
  std::map<std::string, Input> offered = compile.offered;
  if (contains(commands.command.search_dirs, cross_python_folder)) {
    const auto& headers = cross_python_headers(context);
    offered.insert(headers.begin(), headers.end());
  }
  context.graph().add({.label = "compile " + compile.subject,
                       .product = compile.product,
                       .ingredients = compiler_ingredients(context, *commands.host, identity, commands.command),
                       .inputs = std::move(inputs),
                       .offered = std::move(offered),
                       .outputs = {compile.object},
                       .work = std::move(commands.command),
                       .demand = compile.demand});
  context.result.editor_commands.push_back(
      {.source = compile.source.text(), .arguments = std::move(commands.for_editors)});
  return compile.object;
}

OutputPath add_link(Context& context, const Link& link) {
  const Dialect dialect = host_dialect(context);
  std::vector<Input> inputs;
  Strings objects;
  std::vector<OutputPath> linked_files = link.objects;
  if (context.platform.is_windows() && link.python_api != Link::PythonApi::none) {
    linked_files.push_back(python_import_library(context, link.python_api == Link::PythonApi::limited));
  }
  for (const OutputPath& object : linked_files) {
    inputs.emplace_back(object);
    objects.push_back(object.text);
  }
  if (Dialect::ExportsFile exports = dialect.exports_file(link.settings); !exports.text.empty()) {
    inputs.emplace_back(context.graph().add_literal(exports.name, std::move(exports.text)));
  }
  // On this machine they lead to the libraries that go with the compiler. A wheel must hold no path of it.
  Strings unwanted_run_paths;
  if (context.destination == Destination::wheel) {
    unwanted_run_paths = context.toolchain.implied_run_paths();
  }
  const OutputPath linked = unwanted_run_paths.empty() ? link.output : OutputPath{"as-linked/" + link.output.text};
  Command command =
      dialect.link(link.settings, objects, linked.text, [&](const Strings& folders, const std::string& name) {
        return find_in_folders(context, folders, name).value_or(SourcePath()).text;
      });
  if (context.platform.is_windows()) {
    command.advice_on_failure = advice_for_dll(dialect.compiler(), link);
  }
  if (dialect.compiler().fetched) {
    add_named_files(context, command, inputs);
  }
  context.graph().add({.label = "link " + link.subject,
                       .product = link.product,
                       .ingredients = dialect.compiler().identity,
                       .inputs = std::move(inputs),
                       .outputs = {linked},
                       .work = std::move(command)});
  if (!unwanted_run_paths.empty()) {
    add_run_path_removal(context, link, linked, unwanted_run_paths);
  }
  return link.output;
}

} // namespace orchestrate::rules
