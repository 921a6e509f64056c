"""Fixtures of the quick tier, which needs no CUDA toolkit, conda, GPU or network.

The whole tier must stay well under a minute on two cores. A test that takes more than a second or so belongs in tests/e2e.
"""

import shutil

import pytest
from harness import Project, folder_of_all_workers, need, once
from provisions import ORCHESTRATE


@pytest.fixture(scope="session")
def new_project(tmp_path_factory):
    """Gives an empty project below a folder. Its store is its own, and starts with the runtime compiled."""
    need(ORCHESTRATE, f"{ORCHESTRATE}, which tests/run builds")
    shared = folder_of_all_workers(tmp_path_factory) / "quick"
    shared.mkdir(exist_ok=True)

    def warm_up():
        project = Project(shared / "warm-up", shared / "warm").without_real_toolkits()
        project.compile_runtime()

    def make(folder):
        store = shutil.copytree(once(shared / "warm", warm_up), folder / "store")
        return Project(folder / "project", store).without_real_toolkits()

    return make


@pytest.fixture
def project(new_project, tmp_path):
    return new_project(tmp_path)


@pytest.fixture
def tiny(project):
    return project.make_tiny()


@pytest.fixture
def monorepo(project):
    """examples/monorepo, committed. It cannot be built here, since it binds cudart."""
    project.copy_from("examples/monorepo").commit()
    return project
