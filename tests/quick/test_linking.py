"""What a hand-written module links to, loads and exports. The CUDA libraries here are empty files with the real names."""

import json
import re
from pathlib import Path

import pytest


def module(project, value="1", prelude="", **keys):
    """Make the project one module, p.m, whose `v` is that C expression."""
    lines = "".join(f"{key.replace('_', '-')} = {json.dumps(setting)}\n" for key, setting in keys.items())
    table = f'[tool.orchestrate.extension."p.m"]\nsources = ["m.c"]\nstubs = false\n{lines}'
    project.write("pyproject.toml", f'[tool.orchestrate]\npackage = "p"\n{table}')
    project.write(
        "m.c",
        f"""#include <Python.h>
{prelude}
static PyModuleDef definition = {{PyModuleDef_HEAD_INIT, "m"}};
PyMODINIT_FUNC PyInit_m(void) {{
  PyObject* m = PyModule_Create(&definition);
  PyModule_AddIntConstant(m, "v", {value});
  return m;
}}
""",
    )
    return project


def value(project):
    return project.python("from p import m; print(m.v)")


def shared_library(project, path, *flags, source="int f(void) { return 7; }"):
    source = project.write(Path(path).with_name("source.c"), source)
    project.call("cc", "-shared", "-fPIC", source, "-o", path, f"-Wl,--no-as-needed,-soname,{Path(path).name}", *flags)


def static_library(project, name, source):
    project.call("cc", "-c", "-fPIC", project.write(f"lib/{name}.c", source), "-o", f"lib/{name}.o")
    project.call("ar", "rcs", f"lib/lib{name}.a", f"lib/{name}.o")


@pytest.fixture
def chain(project):
    """p.m needs libf, which needs libg from a folder that only libf's run path names."""
    for soname in ("libcufft.so.11", "libcufft.so.12"):
        shared_library(project, f"cuda/{soname}")
    shared_library(project, "deep/libg.so", "cuda/libcufft.so.12")
    shared_library(project, "lib/libf.so", "deep/libg.so", "-Wl,-rpath,$ORIGIN/../deep")
    return module(project, "f()", "int f(void);", libraries=["f"], library_dirs=["lib"])


def test_another_majors_library_stops_the_build_as_soon_as_it_joins_the_chain(chain):
    chain.build()
    shared_library(chain, "deep/libg.so", "cuda/libcufft.so.11")
    message = chain.fails("build")
    assert "it links to libcufft.so.11, and CUDA 13 has libcufft.so.12" in message
    assert re.search(r"p\.m\n  -> libf\.so .*\n  -> libg\.so \(.*deep/libg\.so\)\n  -> libcufft\.so\.11", message)
    assert chain.build("--cuda", 12)["cuda"] == 12
    chain.edit("pyproject.toml", 'package = "p"', 'package = "p"\nallow-mixed-majors = true')
    assert chain.build()["cuda"] == 13


def test_the_chain_follows_ld_library_path(chain):
    shared_library(chain, "other/libg.so", "cuda/libcufft.so.11")
    chain.build()
    chain.env["LD_LIBRARY_PATH"] = str(chain.root / "other")
    assert "other/libg.so" in chain.fails("build")


def test_a_library_that_hides_its_major_is_known_by_its_folder(project):
    shared_library(project, "lib/libcurand.so.10")
    module(project, "f()", "int f(void);", link_flags=["lib/libcurand.so.10", f"-Wl,-rpath,{project.root}/lib"]).build()
    shared_library(project, "lib/libcudart.so.12")
    assert "lies beside libcudart.so.12" in project.fails("build")


def test_a_bundled_library_is_followed_too(chain):
    chain.make_tiny().append("pyproject.toml", 'bundle = "deep/libalpha.so"\n')
    shared_library(chain, "deep/libalpha.so", "deep/libg.so")
    assert re.search(r"deep/libalpha\.so\n  -> libg\.so .*\n  -> libcufft\.so\.12", chain.fails("build", "--cuda", 12))


def test_a_wheel_that_means_to_mix_majors_passes_verify(project):
    shared_library(project, "lib/libcufft.so.11")
    module(project, "f()", "int f(void);", link_flags=["lib/libcufft.so.11"]).make_installable()
    assert "allow-mixed-majors" in project.fails("wheel")
    project.edit("pyproject.toml", 'package = "p"', 'package = "p"\nallow-mixed-majors = true')
    assert "libcufft" not in project.run("verify", project.run("wheel").stdout.strip()).stderr


def test_an_undefined_symbol_is_named(project):
    module(project, "nowhere() + (maybe != 0)", "int nowhere(void); __attribute__((weak)) int maybe(void);")
    assert "p.m uses nowhere, which neither" in project.run("build").stderr
    assert "p.m uses nowhere, which neither" in project.fails("build", "--strict")
    project.append("pyproject.toml", 'provided-symbols = ["no*"]\n')
    assert "nowhere" not in project.run("build", "--strict").stderr


def test_a_symbol_from_a_library_that_the_package_loads_first_passes_a_strict_build(project):
    shared_library(project, "lib/libf.so")
    project.write("p/__init__.py", f"import ctypes\nctypes.CDLL('{project.root}/lib/libf.so', ctypes.RTLD_GLOBAL)\n")
    module(project, "f()", "int f(void);")
    assert project.python("from p import m; print(m.v)", "--strict") == "7"


def test_a_symbol_from_a_link_only_library_is_defined(project):
    link_only = project.use_small_toolkit(13) / "lib/stubs/libdriver.so"
    shared_library(project, link_only, "-Wl,-soname,libdriver.so.1")
    assert "warning" not in module(project, "f()", "int f(void);", libraries=["driver"]).run("build", "--strict").stderr


def test_a_module_with_no_init_function_is_refused(project):
    module(project).edit("m.c", "PyInit_m", "PyInit_other")
    assert "no source of p.m defines PyInit_m" in project.fails("build")


@pytest.mark.parametrize("linker", ["bfd", "gold"])
def test_static_libraries_link_in_any_order_and_only_marked_symbols_are_exported(project, linker):
    static_library(project, "low", "int low(void) { return 1; }")
    static_library(project, "middle", "int low(void); int middle(void) { return low() + 10; }")
    static_library(project, "high", "int middle(void); int high(void) { return middle() + 100; }")
    marked = 'int high(void); int plain(void) { return high(); } __attribute__((visibility("default"))) int marked;'
    flags = [f"-fuse-ld={linker}", "lib/libmiddle.a"]
    module(project, "plain()", marked, libraries=["low", "high"], library_dirs=["lib"], link_flags=flags)
    assert value(project) == "111"
    exported = project.call("nm", "-Dj", "--defined-only", next(Path(project.build()["site"]).glob("p/m.*.so")))
    assert exported.split() == ["PyInit_m", "marked"]


def test_a_link_flag_acts_on_the_libraries(project):
    shared_library(project, "lib/libf.so", source='__attribute__((constructor)) void f(void) { __builtin_puts("f"); }')
    module(project, libraries=["f"], library_dirs=["lib"], link_flags=["-Wl,--no-as-needed"])
    assert sorted(value(project).split()) == ["1", "f"]


def test_a_version_script_of_ones_own(project):
    module(project, link_flags=["-Wl,--version-script=m.map"]).write("m.map", "V1 { global: PyInit_m; local: *; };")
    assert value(project) == "1"
    module(project, link_flags=["-Wl,--version-script,none.map"]).write("none.map", "{ local: *; };")
    assert "p.m does not export PyInit_m" in project.fails("build")


def test_fast_math_leaves_the_process_alone(project):
    module(project, link_flags=["-ffast-math"]).env["CXXFLAGS"] = "-Ofast"
    assert project.python("tiny = 5e-324; from p import m; print(tiny * 2 > 0)") == "True"
