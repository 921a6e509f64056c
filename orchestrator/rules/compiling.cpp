// Turns requests for a compile or a link into actions. The flags are the dialect's business.

#include "rules/compiling.hpp"

namespace orchestrate::rules {

CompileSettings base_settings(const Context& context) {
  return {.defines = {fmt::format("ORCHESTRATE_CUDA_MAJOR={}", context.major())}};
}

void include_python(Context& context, const Compiler& compiler, CompileSettings& settings) {
  const Mount headers = context.graph().add_mount("python", context.toolchain.python_headers());
  settings.include_folders.push_back({.path = headers.name});
  // Debian's pyconfig.h includes one from /usr/include, where a compiler with a sysroot does not look.
  if (headers.folder.starts_with("/usr/include/") && !contains(compiler.include_dirs, "/usr/include")) {
    settings.include_folders.push_back({.path = "/usr/include", .use = IncludeFolder::Use::after_system});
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

OutputPath add_compile(Context& context, const Compile& compile, Language language) {
  const Dialect dialect = host_dialect(context, language);
  return add_compile(context, compile, dialect.compile(compile.settings, compile.source.text(), compile.object.text),
                     dialect.compiler().identity);
}

OutputPath add_compile(Context& context, const Compile& compile, CompileCommands commands,
                       const Ingredients& identity) {
  std::vector<Input> inputs = compile.headers;
  inputs.push_back(compile.source);
  context.graph().add({.label = "compile " + compile.subject,
                       .product = compile.product,
                       .ingredients = identity,
                       .inputs = std::move(inputs),
                       .offered = compile.offered,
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
  for (const OutputPath& object : link.objects) {
    inputs.emplace_back(object);
    objects.push_back(object.text);
  }
  if (link.settings.exports == LinkSettings::Exports::module_init) {
    inputs.emplace_back(context.graph().add_literal(Dialect::exports_file, Dialect::exports_text));
  }
  context.graph().add({.label = "link " + link.subject,
                       .product = link.product,
                       .ingredients = dialect.compiler().identity,
                       .inputs = std::move(inputs),
                       .outputs = {link.output},
                       .work = dialect.link(link.settings, objects, link.output.text)});
  return link.output;
}

} // namespace orchestrate::rules
