"""Building and running bindings, from a manifest to an import, for both majors."""

import json
import os
import pty
import re
import subprocess
import sys
from pathlib import Path

import pytest
from harness import actions_of
from provisions import toolkit

WHICH_NVRTC = """
from jit.bindings import CUDA_MAJOR, nvrtc
from jit.bindings._internal import nvrtc as loader
print(CUDA_MAJOR, nvrtc.version(), loader.library_path().rpartition("/")[2])
"""


def test_the_round_trip_between_majors(project):
    project.copy_from("examples/jit")
    builds, ran = [], []
    for major, version in [(13, "13, 0"), (12, "12, 9"), (13, "13, 0")]:
        build, labels = project.traced_build("--cuda", major)
        assert build["executed"] == len(labels)
        builds.append(build)
        ran.append(labels)
        assert (project.root / "build/.build-cuda-major").read_text() == f"{major}\n"
        assert project.python(WHICH_NVRTC, "--cuda", major) == f"{major} ({version}) libnvrtc.so.{major}"
        demo = project.run("run", "--cuda", major, "--", "python", "demo.py").stdout
        assert re.match(rf"CUDA {major} build, NVRTC {major}\.\d: \d+ bytes of PTX, linked to a cubin of \d{{4}}", demo)
    first, other, again = builds
    assert ran == [actions_of("nvrtc", "nvjitlink"), actions_of("nvrtc", "nvjitlink"), set()]
    assert again["site"] == first["site"] == str(project.root / "build/cu13" / first["key"] / "site")
    assert Path(other["site"]).is_dir()


def test_a_library_from_outside_the_catalogue(project):
    project.copy_from("examples/widget")
    subprocess.run([project.root / "build-library"], check=True)
    for major in (12, 13):
        shown = project.run("run", "--cuda", major, "--", "python", "demo.py").stdout
        assert shown == "36 ticks over 9.42\nOVERWOUND (1): the spring would break\n"


def test_modules_link_no_cuda_library_and_export_one_symbol(project):
    modules = list(Path(project.make_catalogue("cublas").build()["site"]).rglob("*.so"))
    assert len(modules) == 4
    for module in modules:
        needed = re.findall(r"NEEDED.*\[(.*)\]", subprocess.check_output(["readelf", "-d", module], text=True))
        assert set(needed) <= {"libc.so.6", "libdl.so.2"}
        exported = subprocess.check_output(["nm", "-D", "--defined-only", module], text=True).split()[2::3]
        assert exported == [f"PyInit_{module.name.split('.')[0]}"]


def test_a_macro_rename_loads_the_real_symbol(project):
    code = """
    from ctypes import CDLL, c_void_p, cast
    from acme.bindings._internal import cublas
    library, found = CDLL(cublas.library_path()), cublas._inspect_function_pointer("cublasSgemm")
    print([found == cast(symbol, c_void_p).value for symbol in (library.cublasSgemm_v2, library.cublasSgemm)])
    """
    assert project.make_catalogue("cublas").python(code) == "[True, False]"


def test_debug_is_a_separate_build_with_symbols(tiny):
    release, debug = tiny.build(), tiny.build("--config", "debug")
    assert release["key"] != debug["key"]
    modules = [(Path(build["site"]) / "tiny/alpha.abi3.so").read_bytes() for build in (release, debug)]
    assert [b".debug_info" in module for module in modules] == [False, True]
    assert os.fsencode(tiny.root.parent) not in modules[1]


def test_clang_builds_it_too(project):
    project.make_gadget().env["CXX"] = "clang++-19"
    assert (
        project.python("from kit import gadget as g; print(g.scale((1, 2), 2), g.init(1))") == "Point(x=2.0, y=4.0) 17"
    )


def test_progress_shows_on_a_terminal_only(tiny):
    ours, theirs = pty.openpty()
    tiny.env["TERM"] = "xterm"
    tiny.run("build", stderr=theirs)
    total, ran = tiny.build()["cached"], len(actions_of("alpha"))
    assert re.search(rb"\r\x1b\[Kcu13 \[\d+/%d\] compile" % total, os.read(ours, 65536))
    summary = tiny.run("build", "--cuda", 12).stderr
    assert re.fullmatch(rf"CUDA 12\.9: {ran} ran, {total - ran} cached, [\d.]+ m?s\n", summary)


@pytest.mark.parametrize("folder", ["src/", ""])
def test_the_projects_own_package_is_included(project, folder):
    project.make_catalogue()
    project.write(f"{folder}acme/tools.py", "VALUE = 5\n")
    project.write(f"{folder}acme/bindings/__init__.py", "OWN = 6")
    assert (
        project.python("import acme.tools, acme.bindings as b; print(acme.tools.VALUE, b.OWN, b.CUDA_MAJOR)")
        == "5 6 13"
    )
    assert not (Path(project.build()["site"]) / "acme/__init__.py").exists()


def test_run_passes_on_the_status_and_the_major(tiny):
    tiny.env["ORCHESTRATE_CUDA"] = "12"
    assert tiny.run("run", "--", "sh", "-c", "echo $ORCHESTRATE_CUDA; exit 7", status=7).stdout == "12\n"
    assert "one CUDA major" in tiny.fails("run", "--cuda", "all", "--", "true", status=2)


def test_a_module_from_the_other_major_refuses_to_import(tiny):
    twelve, thirteen = (Path(build["site"]) for build in tiny.json("build", "--cuda", 12, "--cuda", 13)["builds"])
    (thirteen / "tiny/alpha.abi3.so").write_bytes((twelve / "tiny/alpha.abi3.so").read_bytes())
    result = subprocess.run([sys.executable, "-c", "import tiny.alpha"], cwd=thirteen, capture_output=True, text=True)
    assert "tiny.alpha was built for CUDA 12, but the package around it for CUDA 13" in result.stderr


def test_compile_commands_can_be_run(tiny):
    tiny.build()
    entries = json.loads((tiny.root / "build/compile_commands.json").read_text())
    entry = next(entry for entry in entries if entry["file"].endswith("generated/alpha.cpp"))
    assert f"-I{toolkit('13.0')}/nvidia/cu13/include" in entry["arguments"]
    for each in (entry, entries[0]):
        assert subprocess.run(each["arguments"], cwd=each["directory"]).returncode == 0
    assert tiny.build()["executed"] == 0
