"""Writes the Pythonic layer alone with pybind11 or nanobind, built by scikit-build-core and ninja."""

import os
import sys

from cmake_peer import PYPROJECT
from cython_peer import c_types

CMAKE = """
cmake_minimum_required(VERSION 3.20)
project(peer LANGUAGES CXX)
find_package(Python COMPONENTS Interpreter Development.Module REQUIRED)
find_package({binder} CONFIG REQUIRED)
{binder}_add_module(lowpp_{binder} {options} {sources})
install(TARGETS lowpp_{binder} DESTINATION .)
"""

PREAMBLE = """
#include <dlfcn.h>
#include <{binder}/{binder}.h>
#include <stdexcept>
namespace py = {binder};

static void* find(const char* symbol) {{
  static void* const library = dlopen(getenv("ORCHESTRATE_LIBRARY_CUBLAS"), RTLD_NOW);
  return dlsym(library, symbol);
}}
static void check(int status) {{
  if (status != 0) throw std::runtime_error("failed");
}}
"""

# Without link-time optimisation and for size, which is how pybind11 builds fastest; nanobind does so anyway.
OPTIONS = {"pybind11": "NO_EXTRAS OPT_SIZE", "nanobind": ""}


def definition(function):
    types = [kind.replace("void*", "intptr_t") for kind in c_types(function)]
    declared = ", ".join(f"{kind} a{i}" for i, kind in enumerate(types))
    keywords = "".join(f'py::arg("{entry["name"]}"), ' for entry in function["parameters"])
    return (
        f'  m.def("{function["name"]}", []({declared}) {{\n'
        f'    static const auto call = (int (*)({", ".join(types)}))find("{function["symbol"]}");\n'
        f"    check(call({', '.join(f'a{i}' for i in range(len(types)))}));\n"
        f"  }}, {keywords}py::call_guard<py::gil_scoped_release>());\n"
    )


def write_project(folder, binder, functions):
    """One source for each core. Returns the command that builds it into `packages`."""
    folder.mkdir()
    cores = len(os.sched_getaffinity(0))
    definitions = [definition(function) for function in functions]
    for part in range(cores):
        text = PREAMBLE.format(binder=binder) + f"void define{part}(py::module_& m) {{\n"
        text += "".join(definitions[part::cores]) + "}\n"
        if part == 0:
            text += "".join(f"void define{other}(py::module_&);\n" for other in range(cores))
            text += f"{'NB' if binder == 'nanobind' else 'PYBIND11'}_MODULE(lowpp_{binder}, m) {{\n"
            text += "".join(f"  define{other}(m);\n" for other in range(cores)) + "}\n"
        (folder / f"part{part}.cpp").write_text(text)
    sources = " ".join(f"part{part}.cpp" for part in range(cores))
    (folder / "CMakeLists.txt").write_text(CMAKE.format(binder=binder, options=OPTIONS[binder], sources=sources))
    (folder / "pyproject.toml").write_text(PYPROJECT)
    return [sys.executable, "-m", "pip", "install", "--no-build-isolation", "--upgrade", "--target", "packages", "."]
