#include "bindgen/emit/cython.hpp"
#include "bindgen/emit/emit.hpp"
#include "bindgen/emit/layouts.hpp"
#include "bindgen/surface/naming.hpp"
#include "support/quote.hpp"

#include <fmt/core.h>

namespace orchestrate::emit {
namespace {

using Kind = c::Type::Kind;

std::string cython_call(const Speller& speller, const c::Type& result, const std::vector<c::TypeRef>& parameters,
                        bool variadic, const std::string& declarator);

/// Cython puts const after what it qualifies, and has its own name for long long.
std::string cython_spelling(const Speller& speller, const c::Type& type, std::string declarator) {
  const bool derived = !type.aliased && type.inner;
  if (type.is_const && !(type.aliased && type.aliased->is_const) && !(derived && type.kind == Kind::array)) {
    declarator.insert(0, "const ");
  }
  if (!derived) {
    return trim(fmt::format("{} {}", replace_all(speller.leaf(type), "long long", "PY_LONG_LONG"), declarator));
  }
  if (type.kind == Kind::pointer) {
    const bool binds_tighter =
        !type.inner->aliased && (type.inner->kind == Kind::array || type.inner->kind == Kind::function);
    return cython_spelling(speller, *type.inner, binds_tighter ? "(*" + declarator + ")" : "*" + declarator);
  }
  if (type.kind == Kind::array) {
    return cython_spelling(speller, *type.inner,
                           fmt::format("{}[{}]", declarator, type.length ? std::to_string(type.length) : ""));
  }
  return cython_call(speller, *type.inner, type.parameters, type.is_variadic, declarator);
}

std::string cython_call(const Speller& speller, const c::Type& result, const std::vector<c::TypeRef>& parameters,
                        bool variadic, const std::string& declarator) {
  Strings spelled;
  for (const auto& parameter : parameters) {
    spelled.push_back(cython_spelling(speller, unqualified(*parameter), ""));
  }
  if (variadic) {
    spelled.emplace_back("...");
  }
  return cython_spelling(speller, unqualified(result),
                         fmt::format("{}({})", declarator, spelled.empty() ? "void" : join(spelled, ", ")));
}

/// A function that ignores its arguments and returns the result that means "not loaded".
std::string failure_body(const c::Type& result, const std::string& machine_type) {
  switch (result.kind) {
  case Kind::void_: return "";
  case Kind::record:
    return fmt::format("{} failed; __builtin_memset((void*)&failed, 0xff, sizeof failed); return failed; ",
                       machine_type);
  default:
    return fmt::format("return {}; ", result.kind == Kind::pointer || result.kind == Kind::boolean ? 0 : loading_error);
  }
}

// {0} is the module's name, {1} its full name, {2} the CUDA major, {3} the includes, {4} the
// number of functions, {5} their names and signatures, {6} their macros.
constexpr std::string_view header_template =
    R"(/* The functions of {1}, under their C names, for C and C++ extension modules.

   Call {0}_import() once per module, holding the GIL. After that any thread may call the
   functions, with or without the GIL. If the library or a function is missing, the call sets a
   Python exception and returns -42, or NULL for a pointer. The names are macros, so include this
   header after all of the library's own. */
#pragma once

#include <Python.h>
{3}
#ifdef __cplusplus
extern "C" {{
#endif
__attribute__((weak, visibility("hidden"))) void* {0}_functions[{4} + 1];
#ifdef __cplusplus
}}
#endif

/* Returns 0, or -1 with a Python exception set. */
static inline int {0}_import(void) {{
  static const char* const wanted[][2] = {{{5}
    {{NULL, NULL}}}};
  PyObject* module = PyImport_ImportModule("{1}");
  PyObject* major = module ? PyObject_GetAttrString(module, "__cuda_major__") : NULL;
  PyObject* capsules = major ? PyObject_GetAttrString(module, "__pyx_capi__") : NULL;
  int i;
  if (capsules && PyLong_AsLong(major) != {2}) {{
    PyErr_Format(PyExc_ImportError, "this module was compiled for CUDA {2}, but {1} for CUDA %S", major);
  }}
  for (i = 0; !PyErr_Occurred() && wanted[i][0]; ++i) {{
    PyObject* capsule = PyDict_GetItemString(capsules, wanted[i][0]);
    if (PyCapsule_IsValid(capsule, wanted[i][1])) {{
      {0}_functions[i] = PyCapsule_GetPointer(capsule, wanted[i][1]);
    }} else {{
      PyErr_Format(PyExc_ImportError, "{1} has no %s of type %s; rebuild this module", wanted[i][0], wanted[i][1]);
    }}
  }}
  Py_XDECREF(capsules);
  Py_XDECREF(major);
  Py_XDECREF(module);
  return PyErr_Occurred() ? -1 : 0;
}}

{6})";

} // namespace

c::Type unqualified(const c::Type& type) {
  c::Type plain = type;
  plain.is_const = type.aliased && type.aliased->is_const;
  return plain;
}

std::string capsule_key(const model::Function& function) { return model::unreserved(function.c_name); }

std::string cython_signature(const Speller& speller, const c::Function& function) {
  std::vector<c::TypeRef> parameters;
  for (const auto& parameter : function.parameters) {
    parameters.push_back(parameter.type);
  }
  return cython_call(speller, *function.result, parameters, false, "");
}

std::string cy_source(const model::Library& library) {
  Module module(library);
  const Speller speller(library);
  // Here, since this layer has the least else to compile, and few recipe edits change it.
  add_layout_checks(library, module);
  std::string code;
  Strings failures;
  std::map<std::string, uint32_t> failure_indexes;
  PackedRows rows;
  for (const auto& function : library.functions) {
    const c::Type& result = *function.declaration.result;
    const std::string type = module.machine_type(result);
    const std::string body = failure_body(result, type);
    const auto [failure, added] = failure_indexes.try_emplace(type + body, failures.size());
    if (added) {
      code += fmt::format("{} failure{}() {{ {}}}\n", type, failures.size(), body);
      failures.push_back(fmt::format("(void*)failure{}", failures.size()));
    }
    rows.add(tables::CyFunction{module.strings.add(capsule_key(function)),
                                module.strings.add(cython_signature(speller, function.declaration)), failure->second});
  }
  return module.finish(
      "cy" + library.recipe.name,
      code + "\nusing Failure = void*;\n\n" + array_definition("Failure", "failures", failures) +
          rows.definition("functions") +
          fmt::format("Cy table = {{{}, \"{}\", strings, (const CyFunction*)functions, {},\n"
                      "            orchestrate_forwarders, &orchestrate_forwarding, failures, nullptr}};\n",
                      library.cuda_major, library.recipe.name, rows.size()),
      fmt::format("#include <orchestrate/forwarders.h>\n\nORCHESTRATE_DEFINE_FORWARDERS({});", rows.size()));
}

std::string cy_header(const model::Library& library, const std::string& package) {
  const std::string name = "cy" + library.recipe.name;
  const Speller speller(library);
  std::string wanted;
  std::string macros;
  size_t index = 0;
  for (const auto& function : library.functions) {
    wanted += fmt::format("\n    {{\"{}\", {}}},", capsule_key(function),
                          quote_bytes(cython_signature(speller, function.declaration)));
    macros += fmt::format("#undef {0}\n#define {0} (({1}){2}_functions[{3}])\n", function.c_name,
                          speller.prototype(function.declaration, "(*)"), name, index++);
  }
  return fmt::format("/* {} */\n", generated_notice) + fmt::format(header_template, name, package + "." + name,
                                                                   library.cuda_major, includes(library.recipe), index,
                                                                   wanted, macros);
}

} // namespace orchestrate::emit
