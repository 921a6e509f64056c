"""NVIDIA's own packages, unchanged, on the `cuda.bindings` of examples/cuda-bindings:

orchestrate -C examples/cuda-bindings run --cuda 13 -- python -m pytest "$PWD/tests/gpu/test_downstream.py"
"""

import ctypes
import importlib
import importlib.util
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

SOURCE = 'extern "C" __global__ void add(int* items, int amount) { items[threadIdx.x] += amount; }'


@pytest.fixture(scope="module")
def bindings():
    """Gives a module of ours by its name."""
    pytest.importorskip("cuda.bindings")
    if not importlib.util.find_spec("cuda.bindings._internal._classic"):
        pytest.skip("needs a GPU, and to be run through `orchestrate -C examples/cuda-bindings run`")
    if not importlib.import_module("cuda.bindings._internal.driver").is_available():
        pytest.skip("needs a GPU")
    return lambda name: importlib.import_module(f"cuda.bindings.{name}")


@pytest.fixture(scope="module")
def core(bindings):
    return pytest.importorskip("cuda.core")


@pytest.fixture
def device(core):
    device = core.Device(0)
    device.set_current()
    return device


@pytest.fixture
def kernel(core, device):
    options = core.ProgramOptions(arch=f"sm_{device.arch}")
    return core.Program(SOURCE, "c++", options).compile("cubin").get_kernel("add")


@pytest.fixture
def pinned(core, device):
    """Four zeros in pinned memory, as a buffer and as an array."""
    buffer = core.LegacyPinnedMemoryResource().allocate(16)
    items = np.ctypeslib.as_array((ctypes.c_int * 4).from_address(int(buffer.handle)))
    items[:] = 0
    return buffer, items


def test_cuda_core_launches_a_kernel(core, device, kernel, pinned):
    stream = device.create_stream()
    core.launch(stream, core.LaunchConfig(grid=1, block=4), kernel, pinned[0], np.int32(7))
    stream.record().sync()
    assert pinned[1].tolist() == [7] * 4


def test_cuda_core_captures_and_replays_a_graph(core, device, kernel, pinned):
    builder = device.create_graph_builder().begin_building()
    for amount in (1, 10):
        core.launch(builder, core.LaunchConfig(grid=1, block=4), kernel, pinned[0], np.int32(amount))
    graph, stream = builder.end_building().complete(), device.create_stream()
    for _ in range(3):
        graph.launch(stream)
    stream.sync()
    assert pinned[1].tolist() == [33] * 4


def test_cuda_core_uses_a_memory_pool(core, device, kernel, pinned):
    pool = core.DeviceMemoryResource(device, core.DeviceMemoryResourceOptions(max_size=1 << 25))
    stream = device.create_stream()
    buffer = pool.allocate(16, stream=stream)
    buffer.copy_from(pinned[0], stream=stream)
    core.launch(stream, core.LaunchConfig(grid=1, block=4), kernel, buffer, np.int32(5))
    buffer.copy_to(pinned[0], stream=stream)
    stream.sync()
    assert pinned[1].tolist() == [5] * 4
    assert pool.attributes.used_mem_current >= 16
    buffer.close(stream)
    stream.sync()
    assert pool.attributes.used_mem_current == 0


def test_cuda_core_describes_the_system_through_nvml(core, device):
    described = importlib.import_module("cuda.core.system").Device(index=0)
    assert described.name == device.name
    assert described.memory_info.total > described.memory_info.free > 0
    assert described.cuda_compute_capability == tuple(device.compute_capability)


def test_nvmath_multiplies_and_transforms(bindings):
    nvmath, cupy = pytest.importorskip("nvmath"), pytest.importorskip("cupy")
    a, b = np.random.default_rng(0).standard_normal((2, 64, 64))
    assert np.allclose(nvmath.linalg.advanced.matmul(cupy.asarray(a), cupy.asarray(b)).get(), a @ b)
    assert np.allclose(nvmath.fft.fft(cupy.asarray(a + 1j * b)).get(), np.fft.fftn(a + 1j * b))
    # With arrays on the host, it allocates and copies through cuda.core.
    assert np.allclose(nvmath.linalg.advanced.matmul(a, b), a @ b)


def test_a_launch_in_the_classic_style(bindings, device, kernel, pinned):
    driver, runtime = bindings("driver"), bindings("runtime")
    status, stream = runtime.cudaStreamCreate()
    arguments = (int(pinned[0].handle), 3), (ctypes.c_void_p, ctypes.c_int)
    assert driver.cuLaunchKernel(int(kernel.handle), 1, 1, 1, 4, 1, 1, 0, stream, arguments, 0) == (status,)
    assert runtime.cudaStreamSynchronize(stream) == (runtime.cudaError_t.cudaSuccess,)
    assert pinned[1].tolist() == [3] * 4
    assert driver.cuMemAlloc(1 << 60) == (driver.CUresult.CUDA_ERROR_OUT_OF_MEMORY, None)


def test_nvmath_runs_on_our_cublas_and_cufft(cupy):
    """This one takes the modules of the GPU suite's own manifest."""
    pytest.importorskip("nvmath")
    program = Path(__file__).with_name("nvmath_on_our_modules.py")
    assert subprocess.run([sys.executable, program], check=True, stdout=subprocess.PIPE).stdout == b"done\n"
