"""Changes that no compiler reports: to links and folders, to the processor, to Python's path, and behind a launcher."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from harness import Environment, compiles_in, module_with_value, need, need_nvcc, script

VALUE = "import m; print(m.v)"


def make_module(project, value, preamble="", settings='sources = ["m.c"]'):
    project.write("m.c", module_with_value("m", value, preamble))
    project.write("pyproject.toml", f'[tool.orchestrate]\npackage = "acme"\n[tool.orchestrate.extension.m]\n{settings}')


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "ln -sfn two link"),
        ("", "ln -sfn two inner"),
        ("", "mv one gone; mv two one"),
        ("ln -sfn two link", "ln -sfn inner link"),
        ("mv one gone; mv two one", "mv one two; mv gone one"),
    ],
    ids=["link", "link behind a link", "folder", "link and back", "folder and back"],
)
def test_the_way_to_a_header_changes_during_its_compile(project, tmp_path, before, after):
    make_module(project, "V", '#include "v.h"', 'sources = ["m.c"]\ninclude-dirs = ["link"]')
    project.write("one/v.h", "#define V 1\n")
    project.write("two/v.h", "#define V 2\n")
    (project.root / "inner").symlink_to("one")
    (project.root / "link").symlink_to("inner")
    # The moves must be nobody's that the build watches.
    wrapper = f"""
    case "$*" in *"-c project/m.c"*) if mkdir {tmp_path}/once 2>/dev/null; then
      LD_PRELOAD= sh -c 'cd {project.root}; {before or ":"}'; cc "$@"
      LD_PRELOAD= sh -c 'cd {project.root}; {after}'; exit; fi;;
    esac
    exec cc "$@"
    """
    project.env["CC"] = str(script(tmp_path / "wrapper", wrapper))
    got = project.python(VALUE)
    assert (tmp_path / "once").exists()
    assert f"#define V {got}\n" == (project.root / "link/v.h").read_text()


@pytest.mark.parametrize("way", ["manifest", "variable", "response file"])
def test_native_means_what_it_resolves_to(project, tmp_path, way):
    flags = {"manifest": ["-march=native"], "response file": [f"@{project.write('flags', '-march=native')}"]}
    preamble = "#ifdef __AVX2__\n#define V 2\n#else\n#define V 1\n#endif"
    make_module(project, "V", preamble, f'sources = ["m.c"]\nc-flags = {flags.get(way, [])}')
    if way == "variable":
        project.env["CFLAGS"] = "-march=native"
    # It stands for a compiler on two machines. A later -march wins.
    wrapper = 'case "$*" in *native*|*@*) exec gcc "$@" -march=$CPU;; esac; exec gcc "$@"'
    project.env["CC"] = str(script(tmp_path / "cc", wrapper))
    for processor, expected in [("haswell", "2"), ("nehalem", "1"), ("haswell", "2")]:
        project.env["CPU"] = processor
        assert project.python(VALUE) == expected


def test_a_failed_import_is_tried_again_though_no_file_changed(project):
    make_module(project, "1")
    project.edit("m.c", "PyObject* module =", 'if (!getenv("HAS_GPU")) return PyErr_NoMemory();\nPyObject* module =')
    for _ in range(2):
        assert "cannot be imported here" in project.run("build").stderr
    assert "was not kept" in project.run("explain").stdout
    project.env["HAS_GPU"] = "1"
    assert "v: int" in Path(project.build()["site"], "m.pyi").read_text()
    assert project.executed() == set()


def test_a_stub_follows_the_interpreters_path(project, tmp_path):
    make_module(project, "1")
    adding = 'PyModule_AddObject(module, "found", PyObject_GetAttrString(PyImport_ImportModule("needed"), "value"));'
    project.edit("m.c", "return module;", adding + "return module;")
    environment = Environment(tmp_path / "venv", project)
    project.env["VIRTUAL_ENV"] = str(environment.root)
    (packages,) = environment.root.glob("lib/*/site-packages")

    def found_type():
        return Path(project.build()["site"], "m.pyi").read_text().partition("found: ")[2].split()[0]

    project.write("../late/needed.py", "value = 1")
    (packages / "more.pth").write_text(f"{tmp_path}/early\n{tmp_path}/late\n")
    assert found_type() == "int"
    (packages / "unrelated.py").touch()
    assert project.executed() == set()
    project.write("../early/needed.py", "value = 1.5")
    assert found_type() == "float"
    project.write("../early/needed/__init__.py", "value = b''")
    assert found_type() == "bytes"
    (packages / "more.pth").write_text(f"{tmp_path}/late\n")
    assert found_type() == "int"


def test_cython_reruns_for_each_file_that_it_would_now_find_and_no_other(project):
    project.write("src/acme/m.pyx", "from acme.values cimport V\nv = V\n")
    project.write("src/acme/values.pxd", "cdef enum:\n    V = 1\n")
    project.write("src/acme/__init__.py", "")
    extension = 'extension."acme.m" = { sources = "src/acme/m.pyx", flags = "-O0" }'
    project.write("pyproject.toml", f'[tool.orchestrate]\npackage = "acme.bindings"\n{extension}')
    project.build()
    project.write("src/acme/unrelated.pxd", "")
    assert project.executed() == set()
    project.write("src/acme/values.cython-30.pxd", "cdef enum:\n    V = 2\n")
    assert project.python("from acme import m; print(m.v)") == "2"


HOST_ONLY = """
__host__ __device__ int pick() {
#ifdef __CUDA_ARCH__
  return 0;
#else
  return 10;
#endif
}
extern "C" int value() { return pick(); }
"""


@pytest.mark.parametrize("way", ["named", "in a script"])
def test_ccache_takes_our_key_for_a_cuda_source(project, tmp_path, warm_store, way):
    need_nvcc(13)
    need(shutil.which("ccache"), "ccache")
    make_module(project, "value()", "int value(void);", 'sources = ["m.c", "k.cu"]')
    project.write("k.cu", HOST_ONLY)
    # The script hides the variable, as a cache that we know nothing of would ignore it.
    hiding = script(tmp_path / "cache", 'unset CCACHE_EXTRAFILES; exec ccache "$@"')
    project.env |= {"ORCHESTRATE_LAUNCHER": "ccache" if way == "named" else str(hiding)}
    project.env["CCACHE_DIR"] = str(tmp_path / "ccache")
    assert project.python(VALUE) == "10"
    project.edit("k.cu", "10", "20")
    assert project.python(VALUE) == "20"

    project.call("ccache", "--zero-stats")
    assert project.clone(tmp_path / "other", shutil.copytree(warm_store, tmp_path / "new store")).python(VALUE) == "20"
    assert "\ncache_miss\t0\n" in project.call("ccache", "--print-stats")
    assert "\npreprocessed_cache_hit\t0\n" not in project.call("ccache", "--print-stats")


def test_a_launcher_is_kept_from_a_source_that_embeds_a_file(project, tmp_path):
    blob = project.write("blob", "1")
    preamble = f'__asm__(".pushsection .rodata\\nblob: .incbin \\"{blob}\\"\\n.popsection");\n'
    make_module(project, "blob[0] - '0'", preamble + 'extern const char blob[] __attribute__((visibility("hidden")));')
    project.env["ORCHESTRATE_LAUNCHER"] = str(script(tmp_path / "launcher", f'echo "$*" >>{tmp_path}/log; exec "$@"'))
    assert project.python(VALUE) == "1"
    blob.write_text("2")
    assert project.python(VALUE) == "2"
    assert "guard.cpp" in (tmp_path / "log").read_text()
    assert "m.c" not in (tmp_path / "log").read_text()


def test_ccache_that_poses_as_the_compiler_is_a_launcher(project, tmp_path):
    (tmp_path / "posing").mkdir()
    for name in ("cc", "c++"):
        (tmp_path / "posing" / name).symlink_to(need(shutil.which("ccache"), "ccache"))
    make_module(project, "1")
    project.env |= {"PATH": f"{tmp_path}/posing:{project.env['PATH']}", "CCACHE_DIR": str(tmp_path / "ccache")}
    compiles = compiles_in(project.executed())
    assert project.python(VALUE) == "1"
    assert f"\ncache_miss\t{len(compiles)}\n" in project.call("ccache", "--print-stats")


def test_a_program_that_cannot_be_watched_is_named(project, tmp_path):
    source = '#include <unistd.h>\nint main(int, char** argv) { return execvp(argv[0] = (char*)"cc", argv); }'
    subprocess.run(["c++", "-static", "-xc++", "-", "-o", tmp_path / "static"], input=source, text=True, check=True)
    make_module(project, "1")
    project.env["CC"] = str(script(tmp_path / "wrapper", f'exec {tmp_path}/static "$@"'))
    assert project.run("build", "--python", sys.executable).stderr.count(f"cannot watch {tmp_path}/static,") == 1
