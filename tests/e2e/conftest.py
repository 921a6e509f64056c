import fcntl
import os
import shutil

import pytest
from harness import Project, need
from provisions import ORCHESTRATE, TOOLKITS, libraries_of, major_of, toolkit


@pytest.fixture(scope="session")
def shared(tmp_path_factory):
    """A folder that all of pytest's workers see."""
    for path in (ORCHESTRATE, *map(toolkit, TOOLKITS)):
        need(path, f"{path}, which tests/run provides")
    base = tmp_path_factory.getbasetemp()
    return base.parent if "PYTEST_XDIST_WORKER" in os.environ else base


@pytest.fixture(scope="session")
def warm_store(shared):
    """A store with the runtime in it, which saves each test from compiling that."""
    with open(shared / "warm.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (shared / "warm").exists():
            Project(shared / "warm-up", shared / "warm").make_catalogue().run("build", "--cuda", "all")
    return shared / "warm"


@pytest.fixture
def project(tmp_path, warm_store):
    """An empty project with a store of its own."""
    return Project(tmp_path / "project", shutil.copytree(warm_store, tmp_path / "store"))


@pytest.fixture
def tiny(project):
    return project.make_tiny()


@pytest.fixture(scope="session")
def catalogue(shared):
    """Gives a project of every catalogue library, on the named toolkit. All tests share one store."""

    def make(name):
        made = Project(shared / f"catalogue-{name}-{os.getpid()}", shared / "catalogue-store").make_catalogue(
            *libraries_of(name)
        )
        made.env |= {
            "ORCHESTRATE_CUDA": str(major_of(name)),
            f"ORCHESTRATE_CUDA{major_of(name)}_HOME": str(toolkit(name)),
        }
        return made

    return make
