// The two steps from a header to generated text: the scan, which is a program, and the generator, which is not.

#include "rules/generation.hpp"

#include "rules/compiling.hpp"
#include "rules/library_headers.hpp"
#include "rules/steps.hpp"
#include "toolchain/scanner_dialect.hpp"

namespace orchestrate::rules {
namespace {

bool names_package(const GeneratedFile& file) {
  return file.kind == emit::File::cy_header || file.kind == emit::File::pybind11_header;
}

} // namespace

OutputPath add_scan(Context& context, const Recipe& recipe, const std::string& name) {
  recipe.require_platform(context.platform);
  const Scanner& scanner = context.toolchain.scanner();
  const LiteralPath source = context.graph().add_literal(fmt::format("scanned/{}.cpp", name), emit::includes(recipe));
  OutputPath output = {fmt::format("scanned/{}.msgpack", name)};
  const ScanRequest request = {.settings = library_settings(context, recipe),
                               .source = source.text,
                               .output = output.text,
                               .own_files = own_file_patterns(context, recipe),
                               .clang_headers = context.graph().add_mount("clang", scanner.clang_headers).name,
                               .is_prebuilt = !recipe.target};
  const Dialect dialect = host_dialect(context);
  Command command = scan_command(context.toolchain, dialect, request);
  // The scanner asks the compiler what it predefines.
  Ingredients ingredients = compiler_ingredients(context, dialect.compiler(), dialect.compiler().identity, command);
  std::ranges::copy(scanner.identity, std::back_inserter(ingredients));
  Action action = {.label = "scan " + name,
                   .product = context.generated_module(recipe.name),
                   .ingredients = std::move(ingredients),
                   .inputs = {source},
                   .outputs = {output},
                   .work = std::move(command),
                   .demand = {.time = 5}};
  offer_step_files(context, steps_of_libraries({&recipe, 1}), action.inputs, action.offered);
  context.graph().add(std::move(action));
  return output;
}

void add_generation(Context& context, const Recipe& recipe, const std::string& label,
                    const std::vector<GeneratedFile>& files) {
  Action action = {.label = label,
                   .product = context.generated_module(recipe.name),
                   .ingredients = context.toolchain.generator_identity(),
                   .inputs = {add_scan(context, recipe, recipe.name)},
                   .demand = {.most_threads = static_cast<unsigned>(files.size())}};
  if (!recipe.variant_define.empty()) {
    Recipe variant = recipe;
    variant.defines.push_back(recipe.variant_define);
    action.inputs.emplace_back(add_scan(context, variant, recipe.name + "-variant"));
  }

  // Where no file has the package's name in it, projects share the result.
  const std::string package = std::any_of(files.begin(), files.end(), names_package) ? context.manifest.package : "";
  action.ingredients.push_back(Ingredient::setting("recipe of " + recipe.name, recipe.fingerprint));
  action.ingredients.push_back(Ingredient::setting("package", package));

  std::vector<emit::File> kinds;
  for (const GeneratedFile& file : files) {
    kinds.push_back(file.kind);
    action.outputs.push_back(file.path);
  }
  action.work = [recipe, package, kinds, major = context.major()](const Strings& scans, unsigned threads) {
    emit::Request request = {
        .recipe = recipe, .cuda_major = major, .package = package, .scan = scans.front(), .threads = threads};
    if (!recipe.variant_define.empty()) {
      request.variant_scan = scans.back();
    }
    return emit::generate(request, kinds);
  };
  context.graph().add(std::move(action));
}

} // namespace orchestrate::rules
