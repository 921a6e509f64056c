"""Flags and interpreters with which hand-written modules must build, and mean what they say."""

import json
import os
import re
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest
from harness import c_module, conda_program, need_nvcc

KERNEL = "__global__ void kernel_%s(int* out) { *out = 1; }\n"
EXPORTED = 'extern "C" __attribute__((visibility("default")))'


def declare(project, name="p.m", **keys):
    lines = "".join(f"{key.replace('_', '-')} = {json.dumps(value)}\n" for key, value in keys.items())
    project.append("pyproject.toml", f'[tool.orchestrate.extension."{name}"]\n{lines}')


@pytest.fixture
def bare(project):
    """A project with no library."""
    project.write("pyproject.toml", '[tool.orchestrate]\npackage = "p"\n')
    project.write("m.cpp", c_module("m").replace('"m"', '"m", 0, 0, 0, 0, 0, 0, 0'))
    return project


def text_from(project, function, *arguments):
    code = f"from p import m; import ctypes; f = ctypes.CDLL(m.__file__).{function}; f.restype = ctypes.c_char_p"
    return project.python(f"{code}; print(f().decode())", *arguments)


@pytest.mark.parametrize(("major", "compiler"), [(12, "g++"), (13, "clang++-19")])
def test_cu_files_take_strict_flags_and_keep_text_as_it_is(bare, major, compiler):
    need_nvcc(major)
    text = r"""$HOME `id` $(id) a,b 'c' "d" \e \\ \" ; #"""
    folder = "it's $a, `b`"
    flags = ["-flto", "-Wall", "-pedantic-errors", "-Werror", f"-I{folder}", "-iquote", f"{folder}/$q"]
    nvcc_flags = [r'-DFOR_NVCC="$HOME\t`id`"']
    declare(bare, sources=["m.cpp", "*.cu"], defines=[f"TEXT={json.dumps(text)}"], flags=flags, nvcc_flags=nvcc_flags)
    bare.write(f"{folder}/first.h", '#define FIRST "1"\n')
    bare.write(f"{folder}/$q/second.h", '#define SECOND "2"\n')
    includes = '#include <first.h>\n#include "second.h"\n'
    bare.write(
        "a.cu", f"{includes}{KERNEL % 'a'}{EXPORTED} const char* text() {{ return TEXT FOR_NVCC FIRST SECOND; }}\n"
    )
    bare.write("b.cu", KERNEL % "b")
    bare.env["CXX"] = compiler
    assert text_from(bare, "text", "--cuda", major) == text + "$HOME\t`id`12"


@pytest.mark.parametrize(("major", "flag"), [(13, "-rdc=true"), (12, "-dlto"), (13, "-dlto")])
def test_nvccs_own_flags_choose_the_targets_and_the_device_link(bare, major, flag):
    need_nvcc(major)
    flags = [flag, "-gencode", "arch=compute_80,code=sm_80"]
    declare(bare, sources=["m.cpp", "k.cu"], nvcc_flags=flags, libraries=["far"], library_dirs=["lib"])
    bare.write("lib/far.cu", "__device__ int far(int x) { return x + 1; }\n")
    nvcc = next(Path(bare.env[f"ORCHESTRATE_CUDA{major}_HOME"]).glob("**/bin/nvcc"))
    bare.call(nvcc, "-rdc=true", "-arch=sm_80", "-Xcompiler=-fPIC", "-lib", "lib/far.cu", "-o", "lib/libfar.a")
    bare.write(
        "k.cu",
        """
        #if defined(__CUDA_ARCH__) && __CUDA_ARCH__ != 800
        #error only sm_80 was asked for
        #endif
        __device__ int far(int);
        __global__ void kernel(int* out) { *out = far(*out); }
        """,
    )
    assert "warning" not in bare.run("build", "--cuda", major).stderr
    file = bare.python("from p import m; print(m.__file__)", "--cuda", major)
    assert bare.call("nm", "-Dj", "--defined-only", file).split() == ["PyInit_m"]


def test_the_templates_of_the_cxx_library_are_not_exported(bare):
    declare(bare, sources=["m.cpp"], flags=["-O0"])
    bare.append(
        "m.cpp",
        f"""
        #include <functional>
        #include <map>
        #include <memory>
        #include <sstream>
        {EXPORTED} const char* text() {{
          static auto numbers = std::make_shared<std::map<int, std::string>>();
          std::function<std::string(int)> spell = [](int number) {{ return std::to_string(number); }};
          return ((*numbers)[1] = spell(12)).c_str();
        }}
        """,
    )
    assert text_from(bare, "text") == "12"
    file = bare.python("from p import m; print(m.__file__)")
    assert bare.call("nm", "-Dj", "--defined-only", file).split() == ["PyInit_m", "text"]


LIMITED_C = """
#define PY_SSIZE_T_CLEAN
#include <Python.h>

static PyObject* pick(PyObject* self, PyObject* arguments) {
  const char* text;
  Py_ssize_t length;
  if (!PyArg_ParseTuple(arguments, "s#", &text, &length)) return NULL;
  if (length == 0) Py_RETURN_NONE;
  if (length == 1) Py_RETURN_NOTIMPLEMENTED;
  Py_RETURN_RICHCOMPARE(length, 2, Py_EQ);
}
static PyMethodDef methods[] = {{"pick", pick, METH_VARARGS}, {0}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "m", NULL, -1, methods};
PyMODINIT_FUNC PyInit_m(void) { return PyModule_Create(&definition); }
"""
COUNT_REFERENCES = """
import sys
from p import c, m

def counts():
    for _ in range(1000):
        [m.pick(text) for text in ("", "a", "ab", "abc")], c.is_one(1), c.is_one(2), c.numbers().close()
    return [sys.getrefcount(each) for each in (None, NotImplemented, True, False)]

print(max(abs(a - b) for a, b in zip(counts(), counts())) < 100)
"""


@pytest.mark.parametrize("builder", ["python3.12", "python3.13"])
def test_the_limited_api_of_a_later_python_serves_the_oldest(bare, builder):
    if sys.version_info >= (3, 12):
        pytest.skip("needs Python 3.11 to run the tests")
    declare(bare, sources=["m.c"], limited_api=True)
    declare(bare, "p.c", sources=["c.pyx"], limited_api=True, flags=["-O0"])
    bare.write("m.c", LIMITED_C)
    bare.write("c.pyx", "def is_one(x): return x == 1\ndef numbers(): yield 1\n")
    bare.env["ORCHESTRATE_PACKAGES"] = sysconfig.get_path("purelib")
    site = bare.build("--python", conda_program(builder, "python"))["site"]
    assert bare.call(sys.executable, "-BPc", COUNT_REFERENCES, PYTHONPATH=site).strip() == "True"


def test_a_function_that_the_oldest_python_lacks_makes_no_wheel(bare):
    declare(bare, sources=["m.cpp"], limited_api=True)
    bare.append("m.cpp", f"{EXPORTED} PyObject* error() {{ return PyErr_GetRaisedException(); }}\n")
    message = bare.make_installable().fails("wheel", "--python", conda_program("python3.12", "python"))
    assert "p.m uses PyErr_GetRaisedException, which Python 3.11 lacks" in message


def test_a_wheel_holds_no_path_of_condas_compiler(bare, tmp_path):
    compiler = conda_program("sysroot", "x86_64-conda-linux-gnu-g++")
    declare(bare, sources=["m.cpp"], link_flags=["-Wl,-rpath,$ORIGIN/own"])
    bare.make_installable().env["CXX"] = str(compiler)
    with zipfile.ZipFile(bare.run("wheel").stdout.strip()) as wheel:
        wheel.extractall(tmp_path / "unpacked")
    (file,) = (tmp_path / "unpacked").rglob("*.so")
    assert os.fsencode(compiler.parent.parent) not in file.read_bytes()
    assert re.findall(r"path: \[(.*)\]", bare.call("readelf", "-d", file)) == ["$ORIGIN/own"]
    assert bare.call(sys.executable, "-Pc", "import p.m; print(1)", PYTHONPATH=str(tmp_path / "unpacked")) == "1\n"


def test_a_comment_that_names_pybind11_does_not_need_it(bare, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "empty"], check=True)
    declare(bare, sources=["m.cpp"])
    bare.append("m.cpp", "// No pybind11 here.\n#ifdef WITH_PYBIND11\n#include <pybind11/pybind11.h>\n#endif\n")
    assert bare.python("import p.m; print(p.m.__name__)", "--python", tmp_path / "empty/bin/python") == "p.m"


def test_a_package_can_have_its_own_internal_utils_and_any_flags(project):
    project.make_gadget()
    project.write("kit/_internal/__init__.py", "MINE = 1\n")
    project.write("kit/_internal/utils.py", "MINE = 2\n")
    project.env["CXXFLAGS"] = "-Ofast -Wall -Wextra -Wpedantic -Werror"
    code = """
        import kit._internal.utils
        from kit import _internal, gadget
        from kit._internal._runtime import LibraryNotFoundError
        print(_internal.MINE, _internal.utils.MINE, gadget.Point(x=3).x, float("5e-324") * 2 > 0)
    """
    assert re.fullmatch(r"1 2 3(\.0)? True", project.python(code))
