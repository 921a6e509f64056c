"""Fixtures of the tests that need real toolkits, other Pythons, servers or much time."""

import os
import shutil
import subprocess

import pytest
from harness import Environment, Project, copy_checkout, folder_of_all_workers, need, once
from provisions import ORCHESTRATE, PLATFORMS_FOLDER, TOOLKITS, conda, libraries_of, major_of, toolkit


@pytest.fixture(scope="session")
def shared(tmp_path_factory):
    """A folder that all of pytest's workers see."""
    for path in (ORCHESTRATE, *map(toolkit, TOOLKITS)):
        need(path, f"{path}, which tests/run provides")
    return folder_of_all_workers(tmp_path_factory)


@pytest.fixture(scope="session")
def warm_store(shared):
    """A store with the runtime in it, which saves each test from compiling that."""
    return once(
        shared / "warm",
        lambda: Project(shared / "warm-up", shared / "warm").compile_runtime(),
    )


@pytest.fixture(scope="session")
def tool_wheel(shared):
    """A folder with the tool's portable wheel, built from a copy of this tree without what git ignores."""

    def make():
        source = shared / "tool-source"
        copy_checkout(source)
        # That halves the time, and has libc++ check how it is used.
        unoptimised = ["-DCMAKE_BUILD_TYPE=Debug", "-DCMAKE_CXX_FLAGS_DEBUG=-O0"]
        subprocess.run([source / "cmake/build-wheel", "--output", shared / "tool-wheel", *unoptimised], check=True)
        shutil.rmtree(source)

    return once(shared / "tool-wheel", make)


@pytest.fixture
def environment(project, tool_wheel, tmp_path):
    """A new virtual environment whose installers can find the tool's wheel."""
    project.env |= {"PIP_FIND_LINKS": str(tool_wheel), "UV_FIND_LINKS": str(tool_wheel)}
    return Environment(tmp_path / "venv", project)


@pytest.fixture(scope="session")
def twelve_wheels(shared):
    """CUDA 12 as NVIDIA's wheels lay it out, from two installs."""

    def make():
        installer = Project(shared / "wheels-12/project", shared / "wheels-12/store").make_catalogue("nvrtc")
        installer.run("toolkit", "install", "12", "--via", "pip")
        installer.make_catalogue().run("toolkit", "install", "12", "--via", "pip", "--library", "nvvm")

    return once(shared / "wheels-12", make) / "toolkits/cu12"


@pytest.fixture
def project(tmp_path, warm_store):
    """An empty project with a store of its own."""
    return Project(tmp_path / "project", shutil.copytree(warm_store, tmp_path / "store"))


@pytest.fixture
def tiny(project):
    return project.make_tiny()


@pytest.fixture
def cross(tmp_path, shared):
    """An empty project that has the other platforms' compilers and toolkits. All share one store."""
    need(PLATFORMS_FOLDER / "made-from.json", f"{PLATFORMS_FOLDER}, which tests/run provides")
    project = Project(tmp_path / "project", shared / "cross-store")
    project.env["ORCHESTRATE_TOOLKITS_DIR"] = str(PLATFORMS_FOLDER)
    return project


@pytest.fixture
def monorepo(project):
    """examples/monorepo, committed, with its own library staged."""
    project.copy_from("examples/monorepo").commit()
    for major in ("12", "13"):
        subprocess.run([project.root / "core/build-library", major], check=True)
    return project


@pytest.fixture(scope="session")
def catalogue(shared):
    """Gives a project of the toolkit's catalogue libraries, or of others, on the named toolkit. All share one store."""

    def make(name, others=()):
        if name == "12.2":
            need(conda(), "CUDA 12.2 from conda, since its wheels lack a header that cuda_fp16.h includes")
        folder = shared / f"catalogue-{name}-{len(others)}-{os.getpid()}"
        made = Project(folder, shared / "catalogue-store").make_catalogue(*others or libraries_of(name))
        made.env |= {
            "ORCHESTRATE_CUDA": str(major_of(name)),
            f"ORCHESTRATE_CUDA{major_of(name)}_HOME": str(toolkit(name)),
        }
        return made

    return make
