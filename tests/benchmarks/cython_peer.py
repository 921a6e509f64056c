"""Writes the same three layers in Cython, built by setuptools, from a library's description."""

import sys

SETUP = """
import os
from Cython.Build import cythonize
from setuptools import Extension, setup

if __name__ == "__main__":
    names = ["loader", "cy", "lowpp"]
    extensions = [Extension(name, [name + ".pyx"], extra_compile_args=["-O2", "-g0"], extra_link_args=["-s"]) for name in names]
    modules = cythonize(extensions, nthreads=os.cpu_count(), language_level=3, compiler_directives={"embedsignature": True})
    setup(ext_modules=modules, script_args=["-q", "build_ext", "--inplace", "-j", str(os.cpu_count())])
"""

LOADER = """
from posix.dlfcn cimport RTLD_NOW, dlopen, dlsym
import os

cdef bint loaded = False

cdef int load() except -1 nogil:
    global loaded, {pointers}
    cdef void* library
    with gil:
        library = dlopen(os.environb[b"ORCHESTRATE_LIBRARY_CUBLAS"], RTLD_NOW)
{lookups}
    loaded = True
    return 0
"""

LOWPP = """
from libc.stdint cimport intptr_t
cimport cy

cdef int check(long status) except -1:
    if status != 0:
        raise RuntimeError(status)
    return 0
"""

C_TYPES = {
    "int32": "int",
    "uint32": "unsigned int",
    "int64": "long",
    "uint64": "size_t",
    "float32": "float",
    "float64": "double",
}


def c_types(function):
    return [
        C_TYPES.get(entry["scalar"], "void*") if entry["role"] == "value" else "void*"
        for entry in function["parameters"]
    ]


def write_project(folder, described):
    """Return the command that builds it in place."""
    functions = {function["c_name"]: function for function in described}
    lookups = "\n".join(
        f'    p_{name} = dlsym(library, "{function["symbol"]}")' for name, function in functions.items()
    )
    files = {
        "setup.py": [SETUP],
        "loader.pyx": [
            *(f"cdef void* p_{name}" for name in functions),
            LOADER.format(pointers=", ".join(f"p_{name}" for name in functions), lookups=lookups),
        ],
        "loader.pxd": [],
        "cy.pyx": ["cimport loader"],
        "cy.pxd": [],
        "lowpp.pyx": [LOWPP],
    }
    for name, function in functions.items():
        parameters = function["parameters"]
        types = c_types(function)
        names = [f"{entry['name']}_" for entry in parameters]
        declared = ", ".join(f"{kind} {each}" for kind, each in zip(types, names, strict=True))
        head, passed = f"cdef long {name}({declared}) except? -42 nogil", ", ".join(names)
        files["loader.pxd"].append(head)
        files["cy.pxd"].append(head)
        files["cy.pyx"].append(f"{head}:\n    return loader.{name}({passed})")
        files["loader.pyx"].append(
            f"{head}:\n    if not loaded:\n        load()\n    if p_{name} == NULL:\n        with gil:\n"
            f'            raise RuntimeError("{name} is missing")\n'
            f"    return (<int (*)({', '.join(types)}) noexcept nogil>p_{name})({passed})"
        )
        cast = ", ".join(f"<{kind}>{each}" for kind, each in zip(types, names, strict=True))
        files["lowpp.pyx"].append(
            f"def {function['name']}({declared.replace('void*', 'intptr_t')}):\n    cdef long status\n"
            f"    with nogil:\n        status = cy.{name}({cast})\n    check(status)"
        )
    folder.mkdir()
    for name, parts in files.items():
        (folder / name).write_text("\n".join(parts) + "\n")
    return [sys.executable, "setup.py"]
