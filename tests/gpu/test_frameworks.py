"""The arrays of torch, CuPy, JAX and cuda.core, as the real driver and cuBLAS take them."""

import os

import numpy as np
import pytest


def read_back(cuda, array, size):
    copy = bytearray(size)
    cuda.driver.memcpy_dtoh(copy, array, size)
    return bytes(copy)


@pytest.fixture(scope="module")
def jax_numpy(cuda):
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    return pytest.importorskip("jax.numpy")


@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16", "float8_e4m3fn", "int32", "bool"])
def test_jax_arrays_are_read_only_memory(cuda, jax_numpy, dtype):
    array = jax_numpy.arange(8).astype(dtype).block_until_ready()
    assert read_back(cuda, array, array.nbytes) == np.asarray(array).tobytes()
    with pytest.raises(ValueError, match=f"holds {array.nbytes} bytes"):
        read_back(cuda, array, array.nbytes + 1)
    with pytest.raises((TypeError, ValueError), match="read-only"):
        cuda.driver.memset_d8(array, 0, 1)


def test_cupy_arrays_in_every_layout(cuda, cupy):
    block = cupy.arange(24, dtype="f4").reshape(2, 3, 4)
    for dense in (block, block.T, block.transpose(1, 0, 2)):
        assert read_back(cuda, dense, 96) == block.get().tobytes()
    assert read_back(cuda, block[1, 1, 1], 4) == np.float32(17).tobytes()
    assert read_back(cuda, block[:0], 0) == b""
    for view in (block[:, :, ::2], block[::-1], cupy.broadcast_to(block[0, 0], (3, 4))):
        with pytest.raises(ValueError, match="not contiguous"):
            read_back(cuda, view, view.nbytes)


def test_each_framework_tells_its_element_type(cuda, torch, cupy, jax_numpy):
    handle = cuda.cublas.create()
    makers = [
        lambda dtype: torch.ones(4, dtype=getattr(torch, dtype), device="cuda"),
        lambda dtype: cupy.ones(4, dtype),
        lambda dtype: jax_numpy.ones(4, dtype).block_until_ready(),
    ]
    for make in makers:
        assert cuda.cublas.sasum(handle, make("float32"), 1) == 4
        with pytest.raises(TypeError, match="holds float16, but the function takes float32"):
            cuda.cublas.sasum(handle, 2, make("float16"), 1)
    cuda.cublas.destroy(handle)


def test_a_buffer_of_cuda_core(cuda):
    core = pytest.importorskip("cuda.core")
    device = core.Device()
    device.set_current()
    buffer = device.allocate(16, stream=device.default_stream)
    cuda.driver.memset_d8(buffer, 7, 16)
    assert read_back(cuda, buffer, 16) == bytes([7] * 16)
    with pytest.raises(ValueError, match="holds 16 bytes"):
        cuda.driver.memset_d8(buffer, 7, 17)


def test_reading_an_array_does_not_disturb_a_graph_capture(cuda, torch):
    """Any synchronisation would end the capture with an error."""

    class ByDlpack:
        def __init__(self, tensor):
            self.__dlpack__, self.__dlpack_device__ = tensor.__dlpack__, tensor.__dlpack_device__

    first, second = (torch.zeros(4, dtype=torch.uint8, device="cuda") for _ in range(2))
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        for target in (first, ByDlpack(second)):
            cuda.driver.memset_d8_async(target, 3, 4, torch.cuda.current_stream())
    assert first.sum() == 0
    graph.replay()
    assert first.tolist() == second.tolist() == [3] * 4
