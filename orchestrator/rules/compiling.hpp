#pragma once

#include "rules/context.hpp"
#include "toolchain/dialect.hpp"

/// The compile and link actions that all other rules are built from.
namespace orchestrate::rules {

struct Compile {
  /// The action's label is "compile " and this.
  std::string subject;
  /// The module that it is for.
  std::string product;
  Input source;
  OutputPath object;
  CompileSettings settings;
  /// Generated headers that it reads.
  std::vector<Input> headers;
  /// Generated headers that it might read; see Action::offered.
  std::map<std::string, Input> offered;
  Demand demand;
};

struct Link {
  /// The action's label is "link " and this.
  std::string subject;
  std::string product;
  std::vector<OutputPath> objects;
  OutputPath output;
  LinkSettings settings;
  /// On Windows, that decides which of Python's DLLs it links to.
  enum class PythonApi { none, limited, whole };
  PythonApi python_api = PythonApi::none;
};

/// The settings that every compile starts from.
CompileSettings base_settings(const Context& context);
/// Makes Python.h visible to that compiler.
void include_python(Context& context, const Compiler& compiler, CompileSettings& settings);
/// Holds a Python.h that wraps the real one. `add_runtime` publishes it.
inline constexpr const char* limited_api_folder = "generated/include/limited_api";
/// Makes the object serve the oldest Python and all later ones, where the interpreter allows that. The compile must
/// be given the header in `limited_api_folder`.
void keep_to_limited_api(Context& context, CompileSettings& settings);
Dialect host_dialect(Context& context, Language language = Language::cxx);
/// "objects/<stem>.o".
OutputPath object_path(const Context& context, const std::string& stem);
/// "modules/<stem>.so".
OutputPath linked_path(const Context& context, const std::string& stem);

/// `identity`, and what the command's flags such as -march=native mean to the host compiler on this machine.
Ingredients compiler_ingredients(Context& context, const Compiler& host, Ingredients identity, const Command& command);

/// With the host compiler of that language. Returns the object.
OutputPath add_compile(Context& context, const Compile& compile, Language language = Language::cxx);
/// With commands that some dialect has spelled for it, and the identity of the compiler that they run.
OutputPath add_compile(Context& context, const Compile& compile, CompileCommands commands, const Ingredients& identity);
/// Returns the output.
OutputPath add_link(Context& context, const Link& link);

} // namespace orchestrate::rules
