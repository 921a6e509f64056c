"""The tool itself, installed in each supported way and used away from the checkout."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from harness import Environment, Wheel, conda_program, script
from old_system import OldSystem, check_a_real_build
from provisions import ORCHESTRATE, ROOT

# A phrase from the licence of each thing that the portable wheel bundles or compiles in.
NOTICES = {
    "cli11": "University of Cincinnati",
    "fmt": "Victor Zverovich",
    "glibc": "GNU C Library",
    "libcxx": "libc++",
    "libcxxabi": "libc++abi",
    "libunwind": "libunwind",
    "llvm": "LLVM Exceptions",
    "nlohmann-json": "Niels Lohmann",
    "packaging": "Donald Stufft",
    "pyproject-metadata": "Permission is hereby granted",
    "tomlplusplus": "Mark Gillard",
    "xxhash": "Yann Collet",
    "zig": "Zig contributors",
}


def libraries_outside(folder, program, **variables):
    """The names of the shared libraries that a program loads from anywhere but this folder."""
    listing = subprocess.check_output(["ldd", program], env=os.environ | variables, text=True)
    loaded = re.findall(r"=> (\S+)", listing)
    return {Path(path).name.partition(".")[0] for path in loaded if not path.startswith(str(folder))}


def use_installed(project, program):
    project.copy_from("examples/jit")
    command = [program, "run", "--cuda", "12", "--", "python", "demo.py"]
    return subprocess.check_output(command, cwd=project.root, env=project.env, text=True)


def test_cmake_install(project, tmp_path):
    subprocess.run(["cmake", "--install", ROOT / "build/dev", "--prefix", tmp_path / "prefix"], check=True)
    assert use_installed(project, tmp_path / "prefix/bin/orchestrate").startswith("CUDA 12 build, NVRTC 12.9")


def test_a_cmake_install_makes_wheels_with_a_bare_python_and_no_index(tiny, tmp_path):
    subprocess.run(["cmake", "--install", ROOT / "build/dev", "--prefix", tmp_path / "prefix"], check=True)
    bare = Environment(tmp_path / "bare", tiny.make_installable())
    # The environment's own copy, of whatever version, must not be used.
    tiny.write(next(bare.root.glob("lib/*/site-packages")) / "packaging/__init__.py", "raise ImportError")
    program = tmp_path / "prefix/bin/orchestrate"
    bare.call(program, "wheel", "-C", tiny.root, PIP_NO_INDEX=1)
    (made,) = tiny.root.glob("dist/*.whl")
    assert bare.call(program, "verify", made) == f"{made}: ok"


def test_the_wheel_carries_all_that_it_needs(project, environment):
    environment.pip("install", "cuda-orchestrate")
    for program in ("orchestrate", "orchestrate-scan"):
        outside = libraries_outside(environment.root, environment.root / "bin" / program)
        assert outside <= {"libc", "libm", "libdl", "libpthread", "librt"}
    for header in ("stddef.h", "immintrin.h", "arm_neon.h"):
        assert (environment.root / "lib/orchestrate/include" / header).exists()
    assert use_installed(project, environment.root / "bin/orchestrate").startswith("CUDA 12 build, NVRTC 12.9")


def test_an_index_would_take_the_wheel(tool_wheel):
    (wheel,) = tool_wheel.glob("*.whl")
    assert wheel.name.endswith("-py3-none-manylinux_2_28_x86_64.whl")
    assert wheel.stat().st_size < 35e6
    report = subprocess.check_output([sys.executable, "-m", "auditwheel", "show", wheel], text=True)
    assert int(re.search(r'"manylinux_2_(\d+)_x86_64"', report)[1]) <= 28
    subprocess.run([sys.executable, "-m", "twine", "check", "--strict", wheel], check=True)


def test_the_wheel_has_the_notices_of_what_it_holds(tool_wheel):
    notices = {}
    for name, content in Wheel(*tool_wheel.glob("*.whl")).files.items():
        if found := re.search(r"\.dist-info/licenses/([^/]+)/", name):
            notices[found[1]] = notices.get(found[1], "") + content.decode()
    assert notices.keys() == NOTICES.keys()
    assert [component for component, phrase in NOTICES.items() if phrase not in notices[component]] == []


def test_the_wheel_builds_on_glibc_2_28(tool_wheel, tmp_path):
    compiler = conda_program("sysroot", "x86_64-conda-linux-gnu-g++").parents[1]
    python = conda_program("python3.12", "python").parents[1]
    check_a_real_build(OldSystem(tmp_path, compiler, python), *tool_wheel.glob("*.whl"), "x86_64")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--platform=linux-riscv64"], "there is no wheel for linux-riscv64"),
        (["--output"], "--output needs a value"),
        (["wheel"], "unknown argument: wheel"),
    ],
)
def test_build_wheel_refuses_mistakes(arguments, message):
    refused = subprocess.run([ROOT / "cmake/build-wheel", *arguments], capture_output=True, text=True)
    assert refused.returncode == 2
    assert refused.stderr.startswith(f"{message}\nusage: ")


def test_a_plain_pip_install_bundles_all_but_the_compilers_libraries(tmp_path):
    """This is the step in which `pip install .` differs from both the portable wheel and the tests' own build."""
    scanner = ORCHESTRATE.with_name("orchestrate-scan")
    bundle = [f"-DPROGRAMS={scanner}", f"-DDESTINATION={tmp_path}/lib", "-P", ROOT / "cmake/BundleLibraries.cmake"]
    subprocess.run(["cmake", *bundle], check=True)
    outside = libraries_outside(tmp_path, scanner, LD_LIBRARY_PATH=f"{tmp_path}/lib")
    assert outside <= {"libc", "libm", "libgcc_s", "libstdc++"}


def test_the_quickstart_fetches_a_toolkit_and_runs_both_majors(project, tmp_path):
    # The copy reuses the tests' own build of the tool.
    checkout = tmp_path / "checkout"
    for folder in ("examples", "cmake"):
        shutil.copytree(ROOT / folder, checkout / folder, ignore=shutil.ignore_patterns("build"))
    (checkout / "build").mkdir()
    (checkout / "build/tool").symlink_to(ROOT / "build/dev")
    script(tmp_path / "bin/cmake", "")
    project.env["PATH"] = f"{tmp_path}/bin:{project.env['PATH']}"
    del project.env["ORCHESTRATE_CUDA12_HOME"]
    lines = subprocess.check_output([checkout / "examples/quickstart"], env=project.env, text=True).splitlines()
    assert [line[:23] for line in lines if " build, " in line] == ["CUDA 12 build, NVRTC 12", "CUDA 13 build, NVRTC 13"]


def test_setup_names_the_packages_where_it_cannot_install(tmp_path):
    (tmp_path / "cat").symlink_to(shutil.which("cat"))
    command = [shutil.which("bash"), ROOT / "cmake/setup-dependencies"]
    elsewhere = subprocess.run(command, env={"PATH": os.fspath(tmp_path)}, capture_output=True, text=True)
    assert elsewhere.returncode == 1
    assert "libclang-19-dev" in elsewhere.stderr
    assert "ORCHESTRATE_SKIP_PACKAGES=1" in elsewhere.stderr
