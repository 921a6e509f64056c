"""Cython, C and C++ modules that call a library through its cy layer."""

import json
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from provisions import libraries_of

CYTHON = """
from acme.bindings cimport cynvrtc

def version():
    cdef int major, minor
    cdef cynvrtc.nvrtcResult status
    with nogil:
        status = cynvrtc.nvrtcVersion(&major, &minor)
    return status == cynvrtc.NVRTC_SUCCESS, major
"""

NATIVE = """
#include <acme/bindings/cynvrtc.h>

static PyObject* version(PyObject* self, PyObject* unused) {
  int major = 0, minor = 0;
  nvrtcResult status;
  Py_BEGIN_ALLOW_THREADS
  status = nvrtcVersion(&major, &minor);
  Py_END_ALLOW_THREADS
  return PyErr_Occurred() ? NULL : Py_BuildValue("Ni", PyBool_FromLong(status == NVRTC_SUCCESS), major);
}

static PyMethodDef methods[] = {{"version", version, METH_NOARGS, NULL}, {NULL, NULL, 0, NULL}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "user", NULL, -1, methods};

PyMODINIT_FUNC PyInit_user(void) { return cynvrtc_import() < 0 ? NULL : PyModule_Create(&definition); }
"""


def compile_module(project, name, text):
    """Build a module in the project's folder, as its user's own build system would."""
    build = project.build()
    source = project.write(name, text)
    if source.suffix == ".pyx":
        subprocess.run([sys.executable, "-m", "cython", "--cplus", "-3", "-I", build["site"], source], check=True)
        source = source.with_suffix(".cpp")
    commands = json.loads((project.root / "build/compile_commands.json").read_text())
    includes = {flag for entry in commands for flag in entry["arguments"] if flag.startswith("-I/")}
    flags = [
        "-shared",
        "-fPIC",
        "-w",
        f"-I{build['site']}",
        f"-I{project.root}",
        f"-I{sysconfig.get_path('include')}",
        *sorted(includes),
    ]
    subprocess.run(
        ["cc" if source.suffix == ".c" else "c++", *flags, source, "-o", source.with_suffix(".so")], check=True
    )
    return Path(build["site"])


@pytest.mark.parametrize(
    ("name", "text"), [("user.pyx", CYTHON), ("user.cpp", NATIVE), ("user.c", NATIVE)], ids=["cython", "c++", "c"]
)
def test_a_module_calls_without_the_gil(project, name, text):
    compile_module(project.make_catalogue("nvrtc"), name, text)
    assert project.python("import user; print(user.version())") == "(True, 13)"
    project.env["ORCHESTRATE_LIBRARY_NVRTC"] = "/no/such/library.so"
    result = project.run("run", "--", "python", "-c", "import user; print('imported'); user.version()", status=1)
    assert (result.stdout, "LibraryNotFoundError" in result.stderr) == ("imported\n", True)


def test_a_native_module_refuses_the_other_major(project):
    compile_module(project.make_catalogue("nvrtc"), "user.cpp", NATIVE)
    assert "compiled for CUDA 13, but acme.bindings.cynvrtc for CUDA 12" in project.fails(
        "run", "--cuda", 12, "--", "python", "-c", "import user"
    )


OLD_FASHIONED = """
#pragma GCC system_header
typedef struct { long limbs; } alphaNumber_s;
typedef alphaNumber_s alphaNumber[1];
typedef void (*alphaVisit)(alphaNumber);
typedef struct { struct alphaRow { int width; } *rows; } alphaTable;
typedef struct { int word; } alphaAligned __attribute__((aligned(16)));
unsigned long wcslen(const wchar_t* text);
int raise(int signal);
extern inline __attribute__((gnu_inline)) int toupper(int letter) { return letter - 32; }
typedef struct { int alphaState; } alphaGlobals;
#define alphaState (*alphaCurrent())
enum { ALPHA_TWICE = 2 };
#define ALPHA_TWICE 2
struct getpid { int tag; };
int getpid(void);
#ifdef __cplusplus
template <typename T> struct alphaTrait;
template <> struct alphaTrait<int> { int value; };
#endif
static inline int alphaShout(int letter) { return toupper(letter) + 1; }
"""


def test_constructs_of_older_c_libraries(tiny):
    tiny.write("include/alpha.h", OLD_FASHIONED)
    tiny.edit("pyproject.toml", "libalpha.so", "libc.so.6")
    code = "from tiny import alpha as a; print(a.shout(97), a.Row(width=2).width, a.Aligned().ptr % 16, a.raise_(0))"
    assert tiny.python(code) == "66 2 0 0"
    user = "from tiny cimport cyalpha as a\ncdef a.alphaNumber n\ncdef a.wchar_t text[2]\ntext[:] = [65, 0]\n"
    tiny.edit("pyproject.toml", '"tiny"\n', '"tiny"\nextension."tiny.user".sources = "user.pyx"\n')
    tiny.write("user.pyx", user + "ANSWER = sizeof(n), a.wcslen(text), a.raise_(0)\n")
    assert tiny.python("from tiny import user; print(user.ANSWER)") == "(8, 1, 0)"


WIDE = "long a, double b, int c, float d, char e, double f, double g, double h, double i, double j, float k, double l, long m, short n, long o, long p, alphaBig q"
CALLER = """
#include <tiny/cyalpha.h>

static PyObject* call(PyObject* self, PyObject* unused) {
  const alphaBig last = {{17, 18, 19}};
  const alphaBig first = alphaWide(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, last);
  const alphaBig again = alphaWide(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, last);
  const alphaBig absent = alphaAbsent(1);
  const int raised = PyErr_Occurred() != NULL;
  PyErr_Clear();
  return Py_BuildValue("llli", first.items[0], again.items[0], absent.items[2], raised);
}
static PyMethodDef methods[] = {{"call", call, METH_NOARGS, NULL}, {NULL, NULL, 0, NULL}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "user", NULL, -1, methods};
PyMODINIT_FUNC PyInit_user(void) { return cyalpha_import() < 0 ? NULL : PyModule_Create(&definition); }
"""


@pytest.mark.parametrize("compiler", ["c++", "c++ -flto -fcf-protection", "clang++-19"])
def test_registers_and_stack_survive_the_call_that_loads(tiny, compiler):
    tiny.env |= {"CXX": compiler, "ORCHESTRATE_LIBRARY_ALPHA": str(tiny.root / "libalpha.so")}
    declarations = (
        f"typedef struct {{ long items[3]; }} alphaBig;\nalphaBig alphaWide({WIDE});\nalphaBig alphaAbsent(int);\n"
    )
    tiny.write("include/alpha.h", declarations)
    intact = " + ".join(f"({name} == {value})" for value, name in enumerate([*"abcdefghijklmnop", "q.items[0]"], 1))
    tiny.write("alpha.c", f"{declarations}alphaBig alphaWide({WIDE}) {{ return (alphaBig){{{{{intact}}}}}; }}")
    subprocess.run(["cc", "-shared", "-fPIC", "alpha.c", "-o", "libalpha.so"], cwd=tiny.root, check=True)
    compile_module(tiny, "user.c", CALLER)
    assert tiny.python("import user; print(user.call())") == "(17, 17, -1, 1)"


def take_every_address(package, covered):
    """Cython checks the signature of each function that a module uses, when the module is imported."""
    lines = [f"from {package} cimport cy{library['library']}" for library in covered]
    for library in covered:
        lines += [f"def count_{library['library']}():", "    cdef int count = 0"]
        lines += [f"    count += <void*>&cy{library['library']}.{name} != NULL" for name in library["api"]["functions"]]
        lines += ["    return count"]
    return "\n".join(lines) + "\n"


def test_every_construct_can_be_cimported(project):
    covered = project.make_gadget().json("coverage")["libraries"]
    calls = """
def use():
    cdef cygadget.gadgetScene scene
    scene.from_.depth = cygadget.GADGET_VERSION
    scene.origin.x = 2
    return cygadget.gadgetScale(scene.origin, 3).x, scene.from_.depth, cygadget.gadgetRenamed(), cygadget.gadgetInit(1)

def absent():
    cygadget.gadgetAbsent()
"""
    compile_module(project, "user.pyx", take_every_address("kit", covered) + calls)
    assert (
        project.python("import user; print(user.use(), user.count_gadget())")
        == f"(6.0, 3004, 2, 17) {len(covered[0]['api']['functions'])}"
    )
    assert "FunctionNotFoundError" in project.fails("run", "--", "python", "-c", "import user; user.absent()")


@pytest.mark.parametrize("name", ["12.9", "newest"])
def test_every_catalogue_function_can_be_cimported(catalogue, name):
    project = catalogue(name)
    covered = project.json("coverage")["libraries"]
    compile_module(project, "user.pyx", take_every_address("acme.bindings", covered))
    counted = project.python(
        f"import user; print(sum(getattr(user, 'count_' + name)() for name in {libraries_of(name)}))"
    )
    assert int(counted) == sum(len(library["api"]["functions"]) for library in covered) > 3000
