"""The keys of [tool.orchestrate.extension], for nvcc, pybind11, C and Cython."""

import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest
from harness import TINY_MANIFEST, c_module, conda_program, need_nvcc, script
from provisions import toolkit

C_MODULE = """
#include <Python.h>

long answer(void);
static PyObject* get(PyObject* self, PyObject* unused) { return PyLong_FromLong(answer()); }
static PyMethodDef methods[] = {{"get", get, METH_NOARGS, "get($module, /)\\n--\\n\\nThe answer."}, {0}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "native", NULL, -1, methods};
PyMODINIT_FUNC PyInit_native(void) { return PyModule_Create(&definition); }
"""
ANSWER = "from tiny import native; print(native.get())"


def declare(project, name="tiny.native", **keys):
    lines = "".join(f"{key.replace('_', '-')} = {value}\n" for key, value in keys.items())
    project.write("pyproject.toml", f'{TINY_MANIFEST}[tool.orchestrate.extension."{name}"]\n{lines}')
    project.write("module.c", C_MODULE)
    return project


@pytest.fixture
def cuda(tiny):
    tiny.write(
        "kernel.cu",
        '__global__ void kernel() {}\nextern "C" long answer() { int v; cudaRuntimeGetVersion(&v); return v; }\n',
    )
    return declare(tiny, sources=["module.c", "kernel.cu"])


def test_settings_differ_by_major(tiny):
    declare(
        tiny,
        sources=["module.c", "lib/**/*.c*"],
        exclude=["lib/old/*"],
        include_dirs=["include"],
        limited_api="true",
        defines='{ 12 = ["BASE=100"], 13 = ["BASE=200"] }',
        flags=["-DFROM_FLAGS=1000"],
        c_flags=["-DFROM_C_FLAGS=3"],
        libraries=["m"],
    )
    tiny.write(
        "lib/deep/answer.cpp",
        '#include <shared.h>\nextern "C" { long part(); long answer() { return part() + BASE + SHARED + FROM_FLAGS; } }',
    )
    tiny.write("lib/part.c", "long part(void) { int class = FROM_C_FLAGS; return class * ORCHESTRATE_CUDA_MAJOR; }")
    tiny.write("lib/old/broken.c", "not C")
    assert [tiny.python(ANSWER, "--cuda", major) for major in (12, 13)] == ["1146", "1249"]
    site = Path(tiny.build()["site"])
    assert (site / "tiny/native.abi3.so").exists()
    assert "def get() -> typing.Any:\n    'The answer.'" in (site / "tiny/native.pyi").read_text()
    tiny.write("lib/new.c", "int added;")
    assert "compile tiny.native lib/new.c" in tiny.executed()


@pytest.mark.parametrize(
    ("name", "keys", "complaint"),
    [
        ("tiny.native", {"sources": ["modul.c"]}, "no file matches the source 'modul.c'; did you mean 'module.c'?"),
        ("tiny.native", {"sources": ["include/*.h"]}, "headers need not be listed"),
        ("tiny.native", {"source": ["module.c"]}, "did you mean 'sources'?"),
        ("tiny.alpha", {"sources": ["module.c"]}, "is the name of a generated module"),
        ("tiny.my-module", {"sources": ["module.c"]}, "expected a module's dotted name"),
        ("tiny.native", {"sources": ["module.c"], "cudart": '"statik"'}, "did you mean 'static'?"),
    ],
)
def test_mistakes(tiny, name, keys, complaint):
    assert re.search(
        r"pyproject\.toml:1\d: .*" + re.escape(complaint), declare(tiny, name, **keys).fails("build", status=2)
    )


def test_a_bundled_library_can_be_linked(project):
    project.make_gadget().write(
        "module.c",
        C_MODULE + 'int gadgetLabel(void) __asm__("gadget_real_label");\nlong answer(void) { return gadgetLabel(); }',
    )
    project.edit(
        "pyproject.toml",
        'package = "kit"',
        'package = "kit"\nextension."kit.deep.native" = { sources = "module.c", libraries = "gadget" }',
    )
    assert project.python("from kit.deep import native; print(native.get())") == "5"


@pytest.mark.parametrize(
    ("major", "cudart", "version"), [(12, "static", 12090), (12, "shared", 12090), (13, "shared", 13000)]
)
def test_relocatable_device_code_and_each_cudart(cuda, major, cudart, version):
    need_nvcc(major)
    declare(
        cuda, sources=["module.c", "*.cu"], relocatable_device_code="true", cudart=f'"{cudart}"', defines=["PAIR=1,2"]
    )
    cuda.write(
        "caller.cu",
        "__device__ int far();\n__global__ void caller(int* out) { int pair[] = {PAIR}; *out = far() + pair[1]; }\n",
    )
    cuda.write("callee.cu", "__device__ int far() { return 1; }\n")
    assert cuda.python(ANSWER, "--cuda", major) == str(version)
    module = next(Path(cuda.build("--cuda", major)["site"]).glob("tiny/native*.so"))
    assert (f"libcudart.so.{major}" in subprocess.check_output(["readelf", "-d", module], text=True)) == (
        cudart == "shared"
    )


def targets(project, *arguments):
    """The -gencode targets of the compile that a build would run."""
    commands = project.run("build", "-v", *arguments).stderr
    return re.findall(r"code=((?:sm|compute)_\w+)", commands), commands


def test_architectures(cuda, tmp_path):
    assert targets(cuda)[0] == ["sm_75", "compute_75"]
    assert cuda.clone(tmp_path / "clone").build()["executed"] == 0
    declare(cuda, sources=["module.c", "kernel.cu"], architectures=["80-real", "90a-virtual"])
    found, commands = targets(cuda, "-j", 2)
    assert (found, "--threads=2" in commands) == (["sm_80", "compute_90a"], True)
    assert cuda.executed("-j", 1) == set()
    cuda.env["CUDAARCHS"] = "86-real;89-real"
    assert targets(cuda)[0] == ["sm_86", "sm_89"]
    cuda.env["CUDAARCHS"] = "70"
    assert re.search(
        r"CUDAARCHS: nvcc 13\.0 has no architecture '70'\. It has 75, 80, .*90a", cuda.fails("build", status=2)
    )


def test_all_major_architectures(cuda):
    cuda.env["CUDAARCHS"] = "all-major"
    assert targets(cuda)[0] == [*(f"sm_{n}" for n in (75, 80, 90, 100, 110, 120)), "compute_120"]


def test_headers_of_an_installed_package(tiny):
    declare(tiny, sources=["module.c", "answer.c"], package_include_dirs=["numpy/_core/include"])
    tiny.write("answer.c", "#include <numpy/numpyconfig.h>\nlong answer(void) { return NPY_ABI_VERSION >> 24; }")
    assert tiny.python(ANSWER) == "2"


def test_a_cython_module_can_leave_the_gil_off(tiny):
    declare(tiny, sources=["native.pyx"], directives="{ freethreading_compatible = true }").write("native.pyx", "")
    tiny.env["ORCHESTRATE_PACKAGES"] = sysconfig.get_path("purelib")
    code = "import sys, tiny.native; print(sys._is_gil_enabled())"
    assert tiny.python(code, "--python", conda_program("python3.13t", "python")) == "False"


def test_native_with_no_gpu_is_the_default(cuda):
    if Path("/proc/driver/nvidia").exists():
        pytest.skip("needs a machine with no GPU")
    cuda.env["CUDAARCHS"] = "native"
    found, messages = targets(cuda)
    assert (found, "no GPU answers" in messages) == (["sm_75", "compute_75"], True)


def test_a_host_compiler_past_the_toolkits_limit(cuda):
    need_nvcc(12)
    # 12.2's real header, beside a real nvcc.
    root = cuda.use_small_toolkit(12, minor=2)
    (root / "bin").symlink_to(toolkit("12.9") / "bin")
    shutil.copytree(next(toolkit("12.2").glob("**/include/crt")), root / "include/crt")
    for variable in ("CUDAHOSTCXX", "NVCC_CCBIN"):
        message = cuda.clone(cuda.root.parent / variable)
        message.env[variable] = "clang++-19"
        assert re.search(
            r"supports Clang up to version 16, but .* 19.*\nInstall clang\+\+-16 and set CUDAHOSTCXX",
            message.fails("build", "--cuda", 12),
        )


def test_a_toolkit_with_no_nvcc(cuda):
    assert "but it lacks nvcc" in cuda.fails("build", "--toolkit", toolkit("newest"))


def test_a_killed_compiler_is_reported_as_such(cuda, tmp_path):
    cuda.env["CUDAHOSTCXX"] = str(
        script(tmp_path / "g++", 'case "$*" in *kernel.cu*) kill -9 $$;; esac; exec g++ "$@"')
    )
    assert "killed or ran out of memory, even when it ran alone" in cuda.fails("build")


CASTERS = """
#include <kit/gadget_pybind11.h>
namespace py = pybind11;

struct Counter { int count = 0; };

PYBIND11_MODULE(native, m) {
  orchestrate::gadget::import();
  m.def("color", [](gadgetColor_t color) { return gadgetEchoColor(color); });
  m.def("handle", [](gadgetHandle handle) { return handle; });
  m.def("doubled", [](gadgetPoint_t point) { return gadgetScale(point, 2); });
  m.def("shift", [](gadgetPoint_t* point) { return point ? ++point->x : -1; });
  m.def("either", [](const gadgetConfig_t&) { return 1; });
  m.def("either", [](const gadgetPoint_t&) { return 2; });
  m.def("fail", [](int status) { orchestrate::gadget::check(gadgetFail(status)); }, py::call_guard<py::gil_scoped_release>());
  m.def("fill", [](orchestrate::Memory memory, int count) { std::fill_n(memory.as<int>(count), count, 7); });
  py::class_<Counter>(m, "Counter").def(py::init<>()).def_readwrite("count", &Counter::count).def("reset", [](Counter& c, int to) { c.count = to; }, py::arg("to") = 0);
}
"""
USE_CASTERS = """
import array, pytest
from kit import gadget as g, native

assert native.color(2) is g.Color.BLUE and native.color(g.Color.NONE) is g.Color.NONE and native.color(0) == 0
assert [native.handle(value) for value in (None, 2**63)] == [0, 2**63]
point, numbers = g.Point(x=1), array.array("i", [0, 0])
assert native.doubled(point) == native.doubled((1, 0)) == g.Point(x=2)
assert (native.shift(point), point.x, native.shift(None)) == (2, 2, -1)
assert (native.either(g.Config()), native.either(point)) == (1, 2)
assert (native.fail(g.Result.IN_PROGRESS), native.fill(numbers, 2), numbers[1]) == (None, None, 7)
for call, error in [
    (lambda: native.fail(1), g.GadgetError), (lambda: native.doubled(g.Config()), TypeError), (lambda: native.handle("x"), TypeError),
    (lambda: native.fill(numbers, 3), ValueError), (lambda: native.fill(b"12345678", 1), ValueError),
]:
    pytest.raises(error, call)
print("done")
"""


@pytest.mark.parametrize("compiler", ["g++", "clang++-19"])
def test_pybind11_casters_precompiled_header_and_stub(project, compiler):
    project.make_gadget().write("native.cpp", CASTERS)
    project.edit(
        "pyproject.toml",
        'package = "kit"',
        'package = "kit"\nextension."kit.native" = { sources = "native.cpp", flags = ["-O0", "-Winvalid-pch", "-Werror"] }',
    )
    project.env["CXX"] = compiler
    assert any(label.startswith("compile pybind11-") for label in project.executed())
    assert project.python(USE_CASTERS) == "done"
    project.env["MYPYPATH"] = project.build()["site"]
    project.write(
        "user.py",
        """
        from typing import assert_type
        from kit import gadget, native

        assert_type(native.doubled(gadget.Point()), gadget.Point)
        assert_type(native.either(gadget.Config()), int)
        assert_type(native.Counter().count, int)
        native.Counter().reset(to="x")  # type: ignore[arg-type]
        """,
    )
    assert "Success" in project.run("run", "--", "python", "-m", "mypy", "--strict", "user.py").stdout
    project.env["ORCHESTRATE_LIBRARY_GADGET"] = "/no/such/library.so"
    assert "LibraryNotFoundError" in project.fails(
        "run", "--", "python", "-c", "from kit import native; native.fail(0)"
    )


def test_a_missing_package_is_named(tiny, tmp_path):
    subprocess.run(["python3", "-m", "venv", "--without-pip", tmp_path / "bare"], check=True)
    for source, package in [("native.cpp", "pybind11"), ("native.pyx", "cython")]:
        tiny.write(source, "#include <pybind11/pybind11.h>")
        assert f"-m pip install {package}`" in declare(tiny, sources=[source]).fails(
            "build", "--python", tmp_path / "bare/bin/python"
        )


def test_what_is_in_cythons_key(tiny, tmp_path):
    declare(tiny, sources=["src/tiny/impl.pyx"], compile_time="{ BASE = 100 }", flags=["-O0"])
    tiny.write(
        "src/tiny/impl.pyx",
        'from installed cimport extra\ninclude "part.pxi"\ndef get(): return BASE + PART + extra.EXTRA\n',
    )
    tiny.write("src/tiny/part.pxi", "PART = 10\n")
    installed = tiny.write(tmp_path / "packages/installed/extra.pxd", "cdef enum:\n    EXTRA = 1\n")
    tiny.write(tmp_path / "packages/installed/__init__.py", "")
    tiny.env["PYTHONPATH"] = str(tmp_path / "packages")
    assert tiny.python(ANSWER) == "111"
    tiny.edit("include/alpha.h", "alphaAdd", "alphaPlus")
    assert "cythonize tiny.native" not in tiny.executed()

    def reason():
        return next(
            entry["reasons"][0]
            for entry in tiny.json("explain")["builds"][0]["actions"]
            if entry["action"].startswith("cythonize")
        )

    for name, old, new, expected in [
        ("src/tiny/part.pxi", "10", "20", "part.pxi changed"),
        (installed, "1", "2", "extra.pxd changed"),
        ("pyproject.toml", "100", "200", "arguments changed"),
        ("pyproject.toml", "flags", "directives.cdivision = true\nflags", "cdivision"),
    ]:
        tiny.edit(name, old, new)
        assert expected in reason()
        tiny.edit(name, new, old)
    tiny.edit(installed, "1", "2")
    assert tiny.python(ANSWER) == "112"
    tiny.write(tmp_path / "packages/Cython/Shadow.py", "__version__ = '99'")
    assert reason() == "Cython version changed"


def test_cython_errors_name_their_place(tiny):
    declare(tiny, sources=["native.pyx"], directives="{ boundschek = false }").write("native.pyx", "cdef nonsense x\n")
    assert "did you mean 'boundscheck'?" in tiny.fails("build")
    assert f"{tiny.root}/native.pyx:1:5: 'nonsense' is not a type" in declare(tiny, sources=["native.pyx"]).fails(
        "build"
    )


def test_a_module_that_cannot_be_imported_gets_an_open_stub(tiny):
    declare(tiny, sources=["module.c"])
    assert "cannot be imported here" in tiny.run("build").stderr
    assert "def __getattr__" in (Path(tiny.build()["site"]) / "tiny/native.pyi").read_text()
    tiny.write("src/tiny/native.pyi", "def get() -> int: ...\n")
    assert (Path(tiny.build()["site"]) / "tiny/native.pyi").read_text() == "def get() -> int: ...\n"


def test_sources_with_alike_paths_and_a_library_from_a_folder(project):
    table = 'sources = ["a/b.c", "a-b.c"]\nlibraries = "near"\nlibrary-dirs = "lib"'
    project.write("pyproject.toml", f'[tool.orchestrate]\npackage = "p"\n[tool.orchestrate.extension."p.m"]\n{table}')
    project.write("lib/near.c", "int near(void) { return 7; }")
    subprocess.run(["cc", "-shared", "-fPIC", "lib/near.c", "-o", "lib/libnear.so"], cwd=project.root, check=True)
    project.write("a/b.c", "int near(void);\nint far(void) { return near(); }")
    project.write(
        "a-b.c",
        c_module(
            "m",
            'int far(void), printf(const char*, ...);\n__attribute__((destructor)) void show(void) { printf("%d", far()); }',
        ),
    )
    assert project.python("import p.m") == "7"
