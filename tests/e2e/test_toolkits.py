"""Finding toolkits when building, and libraries when running."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from harness import need, script
from provisions import conda, toolkit

LOADED_FROM = "from acme.bindings._internal import {0}; print({0}.library_path())"


def detached(project, tmp_path, *arguments):
    """Copy a build as a wheel would hold it: with no memory of its toolkit."""
    site = shutil.copytree(project.build(*arguments)["site"], tmp_path / "site")
    facts = site / "acme/bindings/_internal/_build.py"
    facts.write_text(facts.read_text() + "TOOLKIT_LIBRARY_DIRS = []\n")

    def run(code, **variables):
        env = {"PYTHONPATH": f"{site}:{variables.pop('packages', '')}"} | {
            name: str(value) for name, value in variables.items()
        }
        result = subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, text=True)
        return (result.stdout + result.stderr).strip()

    return run


def test_a_later_install_keeps_the_earlier_libraries(project, twelve_wheels):
    del project.env["ORCHESTRATE_CUDA12_HOME"]
    project.make_catalogue("nvrtc", "nvvm").env["ORCHESTRATE_TOOLKITS_DIR"] = str(twelve_wheels.parent)
    code = "from acme.bindings import nvrtc, nvvm; print(nvrtc.version(), nvvm.version())"
    assert project.python(code, "--cuda", 12) == "(12, 9) (2, 0)"
    assert len(list((twelve_wheels.parent / ".cu12").iterdir())) == 1


def test_a_failed_install_changes_nothing(project, tmp_path):
    script(tmp_path / "bin/micromamba", 'mkdir -p "$5/include"; echo no route >&2; exit 1')
    project.env["PATH"] = f"{tmp_path}/bin:{project.env['PATH']}"
    assert "no route" in project.fails("toolkit", "install", "12")
    assert not list((tmp_path / "toolkits").glob("**/include"))


def test_a_library_that_a_release_has_no_wheel_of_is_named(project):
    message = project.fails("toolkit", "install", "12.2", "--via", "pip", "--headers-only", "--library", "cufile")
    assert "the packages for CUDA 12.2 do not hold cufile.h" in message


def test_list_tells_the_layouts_apart(project, twelve_wheels):
    need(conda(), "micromamba, mamba or conda")
    system = project.use_small_toolkit(14, minor=2).rename(project.root / "cuda-12.0")
    project.env |= {"CUDA_HOME": str(system), "PYTHONPATH": str(twelve_wheels)}
    found = {
        (entry["version"], entry["layout"], entry["origin"]) for entry in project.json("toolkit", "list")["toolkits"]
    }
    assert found >= {
        ("12.9", "conda", "ORCHESTRATE_CUDA12_HOME"),
        ("13.0", "wheels", "ORCHESTRATE_CUDA13_HOME"),
        ("14.2", "system", "CUDA_HOME"),
        ("12.9", "wheels", "Python's packages"),
    }


def test_a_toolkit_of_another_major_is_passed_over(tiny):
    del tiny.env["ORCHESTRATE_CUDA12_HOME"]
    tiny.env |= {"CUDA_PATH": str(toolkit("13.0")), "CUDA_HOME": str(toolkit("12.2"))}
    assert tiny.build("--cuda", 12)["toolkit_version"] == "12.2"


def test_a_named_toolkit_must_fit(project):
    project.make_catalogue("nvfatbin")
    for named, complaint in [
        (toolkit("13.0"), "its headers are CUDA 13.0"),
        ("/no/such", "no such folder"),
        (toolkit("12.2"), "lacks nvFatbin.h"),
    ]:
        assert complaint in project.fails("build", "--cuda", 12, "--toolkit", named)
        project.env["ORCHESTRATE_CUDA12_HOME"] = str(named)
        assert complaint in project.fails("build", "--cuda", 12)


def test_with_no_toolkit_it_says_where_it_looked(tiny):
    tiny.edit("pyproject.toml", '"tiny"', '"tiny"\ncuda = [19]')
    tiny.env["CUDA_HOME"] = str(toolkit("12.9"))
    for message in (tiny.fails("build"), tiny.run("doctor", status=1).stdout):
        assert f"{toolkit('12.9')} (CUDA_HOME): its headers are CUDA 12.9" in message
        assert "/usr/local/cuda (standard location)" in message
        assert "orchestrate toolkit install 19" in message


def test_doctor(tiny):
    assert tiny.json("doctor")["ok"]
    tiny.env["CXX"] = "no-such-compiler"
    assert "FAIL compiler  cannot find the compiler 'no-such-compiler'" in tiny.run("doctor", status=1).stdout


def test_a_header_never_comes_from_the_other_major(tiny):
    tiny.use_small_toolkit(12)
    tiny.env["CPATH"] = str(toolkit("13.0") / "nvidia/cu13/include")
    tiny.write("include/shared.h", "#include <nvrtc.h>\n")
    assert "it belongs to CUDA 13, and this build is for CUDA 12" in tiny.fails("build", "--cuda", 12)


def test_the_right_major_is_loaded_where_the_soname_hides_it(project, tmp_path, twelve_wheels):
    run = detached(project.make_catalogue("nvvm"), tmp_path, "--cuda", 12)
    thirteen = next(toolkit("13.0").rglob("libnvvm.so.4"))
    load_other = f"import ctypes; ctypes.CDLL('{thirteen}', ctypes.RTLD_GLOBAL); "
    wanted = str(twelve_wheels / "nvidia/cuda_nvcc/nvvm/lib64/libnvvm.so")
    assert run(load_other + LOADED_FROM.format("nvvm"), packages=f"{toolkit('13.0')}:{twelve_wheels}") == wanted
    assert run(LOADED_FROM.format("nvvm"), CUDA_HOME=toolkit("12.9"), LD_LIBRARY_PATH=thirteen.parent).startswith(
        str(toolkit("12.9"))
    )
    assert run(LOADED_FROM.format("nvvm"), ORCHESTRATE_LIBRARY_NVVM=thirteen) == str(thirteen)


def test_a_conda_environment_is_searched(project, tmp_path):
    need(conda(), "micromamba, mamba or conda")
    run = detached(project.make_catalogue("curand"), tmp_path, "--cuda", 12)
    assert run(LOADED_FROM.format("curand"), CONDA_PREFIX=toolkit("12.9")).startswith(str(toolkit("12.9")))


def test_dependencies_come_from_the_same_wheels(project, tmp_path):
    run = detached(project.make_catalogue("cusolverDn"), tmp_path)
    code = "from acme.bindings import cusolverDn as s; s.get_version(); print(open('/proc/self/maps').read())"
    mapped = {
        line.split()[-1]
        for line in run(code, packages=toolkit("13.0")).splitlines()
        if "libcu" in line or "JitLink" in line
    }
    assert {Path(path).parent for path in mapped} == {(toolkit("13.0") / "nvidia/cu13/lib").resolve()}
    assert len(mapped) == 5


def test_a_link_only_library_is_never_picked(tiny, tmp_path):
    (tmp_path / "stubs").mkdir()
    link_only = tiny.json("stub", "-o", tmp_path / "stubs")["stand_ins"][0]["path"]
    tiny.env["LD_LIBRARY_PATH"] = os.path.dirname(link_only)
    message = tiny.fails("run", "--", "python", "-c", "from tiny import alpha; alpha.add(1, 2)")
    assert f"{link_only}: it is a link stub" in message


def test_with_the_library_absent_only_the_call_raises(project, tmp_path):
    project.make_catalogue("nvrtc").edit("pyproject.toml", "nvrtc]", 'nvrtc]\nsoname = "libnvrtc.so.77"')
    code = """
    from acme.bindings import cynvrtc, nvrtc
    from acme.bindings._internal import nvrtc as loader, utils
    print(loader.is_available(), nvrtc.Result(0).name)
    try:
        nvrtc.version()
    except utils.LibraryNotFoundError as error:
        print(error)
    """
    shown = project.python(code)
    assert shown.startswith("False SUCCESS\ncannot load libnvrtc.so.77 for CUDA 13")
    for part in (
        f"{toolkit('13.0')}/nvidia/cu13/lib/libnvrtc.so.77: no such file",
        "pip install 'cuda-toolkit[nvrtc]==13.*'",
        "ORCHESTRATE_LIBRARY_NVRTC",
    ):
        assert part in shown
    project.env["ORCHESTRATE_LIBRARY_NVRTC"] = str(tmp_path / "missing.so")
    assert "missing.so: no such file\nCorrect or unset" in project.python(code)
