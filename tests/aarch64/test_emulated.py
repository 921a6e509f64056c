"""The tool built for AArch64. tests/aarch64/run builds it, and has the kernel hand such programs to qemu."""

import os
import shutil
import subprocess

import pytest
from harness import need
from old_system import OldSystem, check_a_real_build
from provisions import DOWNLOADS, ROOT, conda

BUILD = ROOT / "build/aarch64"
PACKAGES = ["python=3.12", "pip", "gxx_impl_linux-aarch64=13", "sysroot_linux-aarch64=2.28"]


@pytest.fixture(scope="module")
def prefix():
    """A conda environment with Python, GCC and glibc 2.28, all of which run on AArch64."""
    folder = DOWNLOADS / "aarch64-system"
    if not (folder / "complete").exists():
        shutil.rmtree(folder, ignore_errors=True)
        create = [need(conda(), "micromamba, mamba or conda"), "create", "--yes", "--quiet", "--prefix", folder]
        source = ["--platform", "linux-aarch64", "--override-channels", "--channel", "conda-forge"]
        # Making it runs its Python, which needs a C library: the one that the environment itself brings.
        variables = {"QEMU_LD_PREFIX": str(folder / "aarch64-conda-linux-gnu/sysroot")}
        subprocess.run([*create, *source, *PACKAGES], env=os.environ | variables, check=True)
        (folder / "complete").touch()
    return folder


def test_the_unit_tests(prefix):
    sysroot = prefix / "aarch64-conda-linux-gnu/sysroot"
    # They give the paths of their libraries to this machine's readelf, to which qemu's prefix means nothing.
    variables = {"QEMU_LD_PREFIX": str(sysroot), "LD_LIBRARY_PATH": str(sysroot / "lib64")}
    command = [BUILD / "linux-aarch64/cmake/bin/unit-tests", "--gtest_brief=1"]
    subprocess.run(command, env=os.environ | variables, check=True)


def test_a_real_build(prefix, tmp_path):
    (wheel,) = BUILD.glob("dist/*.whl")
    check_a_real_build(OldSystem(tmp_path, prefix, prefix), wheel, "aarch64")
