// The rule for stand-ins: libraries that export the real one's symbols, and only report their calls.

#include "rules/stand_ins.hpp"

#include "rules/compiling.hpp"
#include "rules/generation.hpp"
#include "rules/library_headers.hpp"
#include "rules/steps.hpp"
#include "support/resources.hpp"

namespace orchestrate::rules {
namespace {

constexpr const char* stand_in_folder = "stand-ins";

/// One of the files that all stand-ins share.
LiteralPath add_fixed_part(Context& context, const std::string& name) {
  return context.graph().add_literal(fmt::format("{}/{}", stand_in_folder, name),
                                     std::string(resources().at("stubs/" + name)));
}

void add_stand_in(Context& context, const Recipe& recipe) {
  const std::string subject = "stand-in " + recipe.name;
  const std::string stem = fmt::format("{}/{}", stand_in_folder, recipe.name);
  const OutputPath source = {fmt::format("generated/{}.cpp", stem)};
  add_generation(context, recipe, "generate " + subject, {{.kind = emit::File::stand_in_source, .path = source}});

  CompileSettings settings = library_settings(context, recipe);
  settings.hides_symbols = false;
  settings.include_folders.insert(settings.include_folders.begin(), {.path = stand_in_folder});
  Compile compile = {.subject = subject,
                     .source = source,
                     .object = object_path(context, stem),
                     .settings = std::move(settings),
                     .headers = {add_fixed_part(context, "stand_in.h")}};
  offer_step_files(context, steps_of_libraries({&recipe, 1}), compile.headers, compile.offered);
  const OutputPath object = add_compile(context, compile);
  // No soname is set, so that the stand-in never answers for the real library.
  context.publish(stand_in_file(recipe, context.libraries()),
                  add_link(context, {.subject = subject,
                                     .objects = {object},
                                     .output = linked_path(context, stem),
                                     .settings = {.exports = LinkSettings::Exports::everything}}));
}

} // namespace

std::string stand_in_file(const Recipe& recipe, const std::vector<Recipe>& libraries) {
  const std::string& soname = recipe.sonames.front();
  const auto has_it = [&](const Recipe& other) { return other.sonames.front() == soname; };
  const std::string file = replace_all(soname, "*", "");
  return std::ranges::find_if(libraries, has_it)->name == recipe.name ? file : recipe.name + "-" + file;
}

void add_stand_ins(Context& context) {
  context.publish("stand_in.py", add_fixed_part(context, "stand_in.py"));
  for (const Recipe& recipe : context.libraries()) {
    add_stand_in(context, recipe);
  }
}

} // namespace orchestrate::rules
