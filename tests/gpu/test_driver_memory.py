"""Arrays as the memory of copies, kernels and the driver's compiler, on a real GPU."""

import ctypes
import gc
import os

import numpy as np
import pytest

# PTX, so that a build for CUDA 12 needs no NVRTC of its own.
HEAD = b".version 8.0\n.target sm_75\n.address_size 64\n"
COPY_BYTES = b"""
.visible .entry copy_bytes(.param .u64 target, .param .u64 source) {
  .reg .u64 t, s, i; .reg .u32 x; .reg .u16 v;
  ld.param.u64 t, [target]; ld.param.u64 s, [source];
  mov.u32 x, %tid.x; cvt.u64.u32 i, x;
  add.u64 t, t, i; add.u64 s, s, i;
  ld.u8 v, [s]; st.u8 [t], v;
  ret;
}
"""
CALLS_MISSING = b"""
.extern .func missing();
.visible .entry caller() { call.uni missing, (); ret; }
"""
LOG_SIZE = 8192


def uncached(body):
    """PTX that the driver's cache cannot hold, since a hit leaves nothing to log or time."""
    return HEAD + b".visible .global .u32 unique_%s;" % os.urandom(8).hex().encode() + body + b"\0"


def managed(cupy, values):
    array = cupy.ndarray(values.shape, values.dtype, cupy.cuda.malloc_managed(values.nbytes))
    array.set(values)
    cupy.cuda.runtime.deviceSynchronize()
    return array


@pytest.fixture(params=["torch", "cupy"])
def on_device(request):
    """Gives a copy of a NumPy array on the device."""
    library = request.getfixturevalue(request.param)
    if request.param == "torch":
        return lambda values: library.from_numpy(values).cuda()
    return library.asarray


def test_a_round_trip(cuda, on_device):
    source, target = np.arange(100, dtype="f4"), np.zeros(100, "f4")
    first, second = on_device(target), on_device(target)
    cuda.driver.memcpy_htod(first, source, 400)
    cuda.runtime.memcpy(second, first, 400, cuda.runtime.MemcpyKind.DeviceToDevice)
    cuda.driver.memcpy_dtoh(target, second)
    assert target.tolist() == source.tolist()


def test_a_refused_copy_changes_nothing(cuda, on_device):
    array, host = on_device(np.ones(8, "f4")), np.zeros(8, "f4")
    for target, size in ((array[::2], 16), (array[:4], 17)):
        with pytest.raises(ValueError, match="dst_device"):
            cuda.driver.memcpy_htod(target, host, size)
    with pytest.raises(ValueError, match="src"):
        cuda.runtime.memcpy(host, array[::2], 16, cuda.runtime.MemcpyKind.DeviceToHost)
    with pytest.raises(TypeError, match="dst_host"):
        cuda.driver.memcpy_dtoh(array[:4], array[4:], 16)
    assert (array.tolist(), host.tolist()) == ([1] * 8, [0] * 8)


def test_pageable_memory_is_no_device_memory(cuda):
    driver = cuda.driver
    if driver.device_get_attribute(driver.DeviceAttribute.PAGEABLE_MEMORY_ACCESS, 0):
        pytest.skip("this device reaches all host memory")
    with pytest.raises(TypeError, match="dst_device"):
        driver.memset_d8(np.zeros(4, "u1"), 1, 4)


@pytest.mark.parametrize("kind", ["pinned", "managed"])
def test_memory_that_both_reach_passes_on_either_side(cuda, torch, cupy, kind):
    def make(values):
        return torch.from_numpy(values).pin_memory() if kind == "pinned" else managed(cupy, values)

    values, result = np.arange(16, dtype="i4"), np.zeros(16, "i4")
    filled, as_host, as_device, device = make(values), make(result), make(result), cupy.zeros(16, "i4")
    cuda.driver.memcpy_htod(device, filled, 64)
    cuda.driver.memcpy_dtoh(as_host, device, 64)
    cuda.driver.memcpy_dtod(as_device, as_host, 64)
    cuda.driver.memcpy_dtoh(result, as_device, 64)
    assert result.tolist() == values.tolist()


def test_registered_memory_passes_for_the_devices(cuda):
    array = np.zeros(1024, "u4")
    cuda.driver.mem_host_register(array, array.nbytes, cuda.driver.MEMHOSTREGISTER_DEVICEMAP)
    try:
        cuda.driver.memset_d32(array, 7, 1024)
        cuda.driver.ctx_synchronize()
    finally:
        cuda.driver.mem_host_unregister(array)
    assert set(array.tolist()) == {7}


def test_pitched_calls_take_a_block_of_a_matrix(cuda, on_device):
    expected = np.arange(32, dtype="i4").reshape(4, 8)
    matrix, block = on_device(expected), np.zeros((2, 3), "i4")
    cuda.runtime.memcpy2d(block, 12, matrix[2:, 5:], 32, 12, 2, cuda.runtime.MemcpyKind.DeviceToHost)
    assert block.tolist() == expected[2:, 5:].tolist()
    with pytest.raises(ValueError, match="dst_device"):
        cuda.driver.memset_d2d32(matrix[1:3, 2:5], 32, 99, 4, 2)
    cuda.driver.memset_d2d32(matrix[1:3, 2:5], 32, 99, 3, 2)
    expected[1:3, 2:5] = 99
    assert matrix.tolist() == expected.tolist()


def test_a_range_is_accessed_by_a_list_of_devices(cuda, cupy):
    driver, array = cuda.driver, managed(cupy, np.zeros(4096, "u1"))
    if not driver.device_get_attribute(driver.DeviceAttribute.CONCURRENT_MANAGED_ACCESS, 0):
        pytest.skip("needs a device that takes advice")
    advise = getattr(driver, "mem_advise_v2", driver.mem_advise)
    for place in (driver.MemLocationType.DEVICE, driver.MemLocationType.HOST):
        advise(array, 4096, driver.MemAdvise.SET_ACCESSED_BY, driver.MemLocation(type=place))
    devices = driver.mem_range_get_attribute(driver.MemRangeAttribute.ACCESSED_BY, array, 4096)
    assert sorted(devices) == [driver.DEVICE_CPU, 0]


@pytest.fixture(scope="module")
def copy_bytes(cuda):
    return cuda.driver.module_get_function(cuda.driver.module_load_data(HEAD + COPY_BYTES), "copy_bytes")


@pytest.mark.parametrize("requires_grad", [False, True])
@pytest.mark.parametrize("dtype", ["float32", "bfloat16", "float8_e4m3fn", "float8_e5m2"])
def test_tensors_as_kernel_arguments(cuda, torch, copy_bytes, dtype, requires_grad):
    source = torch.arange(8.0).to(getattr(torch, dtype)).cuda().requires_grad_(requires_grad)[2:]
    target = torch.zeros(6).to(source.dtype).cuda()
    cuda.driver.launch_kernel(copy_bytes, 1, 1, 1, source.nbytes, 1, 1, 0, None, (target, source), None)
    cuda.driver.ctx_synchronize()
    assert target.cpu().float().tolist() == [2, 3, 4, 5, 6, 7]


def logging_options(driver, kind="INFO"):
    names = ["WALL_TIME", f"{kind}_LOG_BUFFER", f"{kind}_LOG_BUFFER_SIZE_BYTES", "LOG_VERBOSE"]
    return [driver.JitOption[name] for name in names]


def milliseconds(value):
    """The driver stores a float in the low half of the pointer."""
    return ctypes.c_float.from_buffer(ctypes.c_uint64(int(value))).value


def test_a_link_reports_its_log_and_time(cuda):
    driver, log = cuda.driver, np.zeros(LOG_SIZE, "u1")
    values = np.array([0, log.ctypes.data, LOG_SIZE, 1], "u8")
    state = driver.link_create(4, logging_options(driver), values)
    code = uncached(COPY_BYTES)
    driver.link_add_data(state, driver.JitInputType.INPUT_PTX, code, len(code), "copy.ptx", 0, [], [])
    driver.module_unload(driver.module_load_data(driver.link_complete(state)[0]))
    driver.link_destroy(state)
    assert b"copy_bytes" in log.tobytes()
    assert 0 < values[2] < LOG_SIZE
    assert 0 < milliseconds(values[0]) < 60_000


def test_a_link_outlives_its_list_of_values_and_the_names_of_its_inputs(cuda):
    driver, log = cuda.driver, bytearray(LOG_SIZE)
    state = driver.link_create(4, logging_options(driver, "ERROR"), [0, log, LOG_SIZE, 1])
    code, name = uncached(CALLS_MISSING), "caller"
    driver.link_add_data(state, driver.JitInputType.INPUT_PTX, code, len(code), name + ".ptx", 0, [], [])
    gc.collect()
    reusing_freed_memory = ["x" * size for size in range(2, 64) for _ in range(64)]
    with pytest.raises(driver.CUDAError):
        driver.link_complete(state)
    driver.link_destroy(state)
    del reusing_freed_memory
    assert b"missing" in log
    assert b"caller.ptx" in log


@pytest.mark.parametrize("container", [list, lambda values: np.array(values, "u8")], ids=["list", "array"])
def test_loading_writes_its_options_back(cuda, container):
    driver, log = cuda.driver, np.zeros(LOG_SIZE, "u1")
    values = container([0, log.ctypes.data, LOG_SIZE, 1])
    driver.module_unload(driver.module_load_data_ex(uncached(COPY_BYTES), 4, logging_options(driver), values))
    text = log.tobytes().partition(b"\0")[0]
    assert b"copy_bytes" in text
    assert int(values[2]) in (len(text), len(text) + 1)
    assert 0 < milliseconds(values[0]) < 60_000


def test_a_failed_load_writes_its_options_back(cuda):
    driver, log = cuda.driver, bytearray(LOG_SIZE)
    values = [0, log, LOG_SIZE, 1]
    with pytest.raises(driver.CUDAError, match="INVALID_PTX"):
        driver.module_load_data_ex(HEAD + b"nonsense;", 4, logging_options(driver, "ERROR"), values)
    assert values[1] is log
    assert b"nonsense" in log
    assert 0 < values[2] < LOG_SIZE
