"""These tests need a GPU and the bindings of this folder's manifest:

orchestrate -C tests/gpu run --cuda 13 -- python -m pytest
"""

import importlib
import importlib.util

import pytest


class Modules:
    """Has each generated module as an attribute. A test that asks for one whose library is not installed skips."""

    def __getattr__(self, name):
        if name.startswith("_"):
            raise AttributeError(name)
        if not importlib.import_module(f"acme.bindings._internal.{name}").is_available():
            pytest.skip(f"needs the library {name}")
        return importlib.import_module(f"acme.bindings.{name}")


@pytest.fixture(scope="session")
def cuda():
    """The generated modules, with the first device's primary context current."""
    if not importlib.util.find_spec("acme"):
        pytest.skip("needs a GPU, and to be run through `orchestrate -C tests/gpu run`")
    if not importlib.import_module("acme.bindings._internal.driver").is_available():
        pytest.skip("needs a GPU")
    modules = Modules()
    modules.driver.init(0)
    modules.driver.ctx_set_current(modules.driver.device_primary_ctx_retain(modules.driver.device_get(0)))
    return modules


@pytest.fixture(scope="session")
def torch(cuda):
    return pytest.importorskip("torch")


@pytest.fixture(scope="session")
def cupy(cuda):
    return pytest.importorskip("cupy")
