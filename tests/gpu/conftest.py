"""These tests need a GPU and the bindings of this folder's manifest:

orchestrate -C tests/gpu run --cuda 13 -- python -m pytest
"""

import importlib
import importlib.util
import types

import pytest


@pytest.fixture(scope="session")
def cuda():
    """The generated modules, with the first device's primary context current."""
    if not importlib.util.find_spec("acme"):
        pytest.skip("needs a GPU, and to be run through `orchestrate -C tests/gpu run`")
    if not importlib.import_module("acme.bindings._internal.driver").is_available():
        pytest.skip("needs a GPU")
    names = [
        "driver",
        "runtime",
        "nvrtc",
        "nvml",
        "cublas",
        "cublasLt",
        "cufft",
        "curand",
        "cusolverDn",
        "cusparse",
        "cudnn",
        "nccl",
    ]
    modules = types.SimpleNamespace(**{name: importlib.import_module(f"acme.bindings.{name}") for name in names})
    modules.driver.init(0)
    modules.driver.ctx_set_current(modules.driver.device_primary_ctx_retain(modules.driver.device_get(0)))
    return modules


@pytest.fixture(scope="session")
def torch(cuda):
    return pytest.importorskip("torch")


@pytest.fixture(scope="session")
def cupy(cuda):
    return pytest.importorskip("cupy")
