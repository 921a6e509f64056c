// Writes cy<library>.h, by which C and C++ extension modules call a library through the cy layer.

#include "bindgen/emit/cython.hpp"
#include "bindgen/emit/emitters.hpp"
#include "bindgen/emit/generate.hpp"
#include "bindgen/emit/vocabulary.hpp"
#include "support/quote.hpp"

#include <fmt/core.h>

namespace orchestrate::emit {
namespace {

constexpr std::string_view header_template =
    R"(/* {notice} */
/* The functions of {full_name}, under their C names, for C and C++ extension modules.

   Call {name}_import() once per module, holding the GIL. After that any thread may call the
   functions, with or without the GIL. If the library or a function is missing, the call sets a
   Python exception and returns -42, or NULL for a pointer. The names are macros, so include this
   header after all of the library's own. */
#pragma once

#include <Python.h>
{includes}
#ifdef __cplusplus
extern "C" {{
#endif
#ifdef _WIN32
__attribute__((selectany)) void* {name}_functions[{count} + 1] = {{0}};
#else
__attribute__((weak, visibility("hidden"))) void* {name}_functions[{count} + 1];
#endif
#ifdef __cplusplus
}}
#endif

/* Returns 0, or -1 with a Python exception set. */
static inline int {name}_import(void) {{
  static const char* const wanted[][2] = {{{wanted}
    {{NULL, NULL}}}};
  PyObject* module = PyImport_ImportModule("{full_name}");
  PyObject* major = module ? PyObject_GetAttrString(module, "__cuda_major__") : NULL;
  PyObject* capsules = major ? PyObject_GetAttrString(module, "__pyx_capi__") : NULL;
  int i;
  if (capsules && PyLong_AsLong(major) != {major}) {{
    PyErr_Format(PyExc_ImportError, "this module was compiled for CUDA {major}, but {full_name} for CUDA %S", major);
  }}
  for (i = 0; !PyErr_Occurred() && wanted[i][0]; ++i) {{
    PyObject* capsule = PyDict_GetItemString(capsules, wanted[i][0]);
    if (PyCapsule_IsValid(capsule, wanted[i][1])) {{
      {name}_functions[i] = PyCapsule_GetPointer(capsule, wanted[i][1]);
    }} else {{
      PyErr_Format(PyExc_ImportError, "{full_name} has no %s of type %s; rebuild this module", wanted[i][0], wanted[i][1]);
    }}
  }}
  Py_XDECREF(capsules);
  Py_XDECREF(major);
  Py_XDECREF(module);
  return PyErr_Occurred() ? -1 : 0;
}}

{macros})";

} // namespace

std::string cy_header(const model::Library& library, const std::string& package) {
  const std::string name = "cy" + library.recipe.name;
  const Speller speller(library.declarations);
  std::string wanted;
  std::string macros;
  for (size_t i = 0; i < library.functions.size(); ++i) {
    const model::Function& function = library.functions[i];
    wanted +=
        fmt::format("\n    {{\"{}\", {}}},", capsule_key(function), quote_bytes(capsule_signature(speller, function)));
    macros += fmt::format("#undef {0}\n#define {0} (({1}){2}_functions[{3}])\n", function.name,
                          speller.prototype(*function.declaration, "(*)"), name, i);
  }
  return fmt::format(header_template, fmt::arg("notice", generated_notice), fmt::arg("name", name),
                     fmt::arg("full_name", package + "." + name), fmt::arg("major", library.cuda_major),
                     fmt::arg("includes", includes(library.recipe)), fmt::arg("count", library.functions.size()),
                     fmt::arg("wanted", wanted), fmt::arg("macros", macros));
}

} // namespace orchestrate::emit
