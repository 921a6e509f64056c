"""The tool itself, installed in each supported way and used away from the checkout."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from harness import Environment, script
from provisions import ROOT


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
        loaded = re.findall(
            r"=> (\S+)", subprocess.check_output(["ldd", environment.root / "bin" / program], text=True)
        )
        outside = {Path(path).name.partition(".")[0] for path in loaded if not path.startswith(str(environment.root))}
        assert outside <= {"libc", "libm", "libgcc_s", "libstdc++"}
    assert (environment.root / "lib/orchestrate/include/stddef.h").exists()
    assert use_installed(project, environment.root / "bin/orchestrate").startswith("CUDA 12 build, NVRTC 12.9")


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
