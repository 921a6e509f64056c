"""The bindings of NVIDIA's driver and of the CUDA runtime, on a real GPU."""

import ctypes
import gc
import os
import pickle
import threading

import numpy as np
import pytest

# PTX, so that a build for CUDA 12 needs no NVRTC of its own.
INCREMENT = b"""
.version 8.0
.target sm_75
.address_size 64
.visible .entry increment(.param .u64 counter, .param .u32 step) {
  .reg .u64 a; .reg .u32 s;
  ld.param.u64 a, [counter]; ld.param.u32 s, [step];
  red.global.add.u32 [a], s;
  ret;
}
"""


@pytest.fixture
def counter(cuda):
    address = cuda.driver.mem_alloc(4)
    cuda.driver.memset_d32(address, 0, 1)

    def read():
        value = np.zeros(1, "u4")
        cuda.driver.ctx_synchronize()
        cuda.driver.memcpy_dtoh(value, address, 4)
        return value[0]

    yield address, read
    cuda.driver.mem_free(address)


def test_the_build_runs_on_its_own_major(cuda):
    from acme.bindings import CUDA_MAJOR

    assert cuda.runtime.runtime_get_version() // 1000 == CUDA_MAJOR


def test_driver_and_runtime_describe_the_same_device(cuda):
    driver, properties = cuda.driver, cuda.runtime.get_device_properties(0)
    assert properties.name == driver.device_get_name(0)
    assert properties.multi_processor_count == driver.device_get_attribute(
        driver.DeviceAttribute.MULTIPROCESSOR_COUNT, 0
    )
    assert bytes(properties.uuid) == bytes(driver.device_get_uuid(0))
    assert driver.ctx_get_device() == cuda.runtime.get_device() == 0


def test_proc_addresses_are_those_of_the_headers_symbols(cuda):
    """The real driver's two ways of looking a function up must give the same ABI."""
    from acme.bindings._internal import driver as loader

    if os.environ.get("CUDA_PYTHON_CUDA_PER_THREAD_DEFAULT_STREAM") == "1":
        pytest.skip("compares with the legacy stream's symbols")
    found = loader._inspect_function_pointers()
    assert sum(map(bool, found.values())) > 0.95 * len(found)
    library = ctypes.CDLL(loader.library_path())
    for name in (
        "cuCtxSynchronize",
        "cuCtxGetDevice",
        "cuStreamGetCtx",
        "cuMemAlloc_v2",
        "cuGraphInstantiateWithFlags",
    ):
        assert found[f"__{name}"] == ctypes.cast(getattr(library, name), ctypes.c_void_p).value, name


def test_launches(cuda, counter):
    driver, runtime, (address, read) = cuda.driver, cuda.runtime, counter
    kernel = driver.module_get_function(driver.module_load_data(INCREMENT), "increment")
    driver.launch_kernel(kernel, 2, 1, 1, 3, 1, 1, 0, None, (address, 5), None)
    assert read() == 30
    attribute = driver.LaunchAttribute(id=driver.LaunchAttributeID.PRIORITY)
    config = driver.LaunchConfig(
        grid_dim_x=1, grid_dim_y=1, grid_dim_z=1, block_dim_x=1, block_dim_y=1, block_dim_z=1, attrs=[attribute]
    )
    driver.launch_kernel_ex(config, kernel, (address, np.uint32(100)), None)
    assert read() == 130
    from_library = runtime.library_get_kernel(runtime.library_load_data(INCREMENT, [], [], 0, [], [], 0), "increment")
    runtime.launch_kernel(from_library, (2,), runtime.Dim3(y=2), (address, ctypes.c_uint(1000)), 0, None)
    assert read() == 4130
    with pytest.raises(driver.CUDAError, match="INVALID_VALUE"):
        driver.launch_kernel(kernel, 1, 1, 1, 1, 1, 1, 0, None, (address,), None)


def test_a_captured_graph(cuda, counter):
    driver, (address, read) = cuda.driver, counter
    kernel = driver.module_get_function(driver.module_load_data(INCREMENT), "increment")
    stream, calls = driver.stream_create(driver.StreamFlags.NON_BLOCKING), []
    driver.stream_begin_capture(stream, driver.StreamCaptureMode.GLOBAL)
    driver.launch_kernel(kernel, 1, 1, 1, 1, 1, 1, 0, stream, (address, 1), None)
    driver.launch_host_func(stream, lambda data: calls.append(data), 7)
    graph = driver.stream_end_capture(stream)
    nodes = driver.graph_get_nodes(graph)
    assert [driver.graph_node_get_type(node).name for node in nodes] == ["KERNEL", "HOST"]
    assert driver.graph_get_edges(graph)[:2] == ([nodes[0]], [nodes[1]])
    assert driver.graph_get_nodes(driver.graph_create(0)) == []
    executable = driver.graph_instantiate(graph, 0)
    gc.collect()
    for _ in range(3):
        driver.graph_launch(executable, stream)
    assert (read(), calls) == (3, [7, 7, 7])


def test_copies_streams_and_a_host_callback(cuda):
    runtime, kinds = cuda.runtime, cuda.runtime.MemcpyKind
    source, target, release, seen = np.arange(1000.0), np.zeros(1000), threading.Event(), []
    stream = runtime.stream_create()
    memory = runtime.malloc_async(source.nbytes, stream)
    runtime.memcpy_async(memory, source, source.nbytes, kinds.HostToDevice, stream)
    runtime.stream_add_callback(stream, lambda *arguments: seen.append((release.wait(10), *arguments)), 9, 0)
    assert runtime.stream_query(stream) is runtime.Error.ErrorNotReady
    release.set()
    runtime.stream_synchronize(stream)
    runtime.memcpy(target, memory, source.nbytes, kinds.DeviceToHost)
    assert (runtime.stream_query(stream), seen) == (runtime.Error.Success, [(True, stream, 0, 9)])
    np.testing.assert_array_equal(target, source)
    assert runtime.pointer_get_attributes(memory).type is runtime.MemoryType.Device
    with pytest.raises(ValueError, match="holds 8000 bytes"):
        runtime.memcpy(target, memory, 8001, kinds.DeviceToHost)


def test_typed_attributes_and_binary_handles(cuda, counter):
    driver, address = cuda.driver, counter[0]
    attributes = driver.PointerAttribute
    assert driver.pointer_get_attribute(attributes.MEMORY_TYPE, address) == driver.Memorytype.DEVICE
    assert driver.pointer_get_attribute(attributes.CONTEXT, address) == driver.ctx_get_current()
    pool = driver.device_get_default_mem_pool(0)
    driver.mem_pool_set_attribute(pool, driver.MemPoolAttribute.RELEASE_THRESHOLD, 2**40)
    assert driver.mem_pool_get_attribute(pool, driver.MemPoolAttribute.RELEASE_THRESHOLD) == 2**40
    handle = driver.ipc_get_mem_handle(address)
    assert pickle.loads(pickle.dumps(handle)).reserved == bytes(handle) != bytes(64)


def test_errors(cuda):
    with pytest.raises(cuda.driver.CUDAError, match=r"ERROR_INVALID_DEVICE \(101\): invalid device ordinal"):
        cuda.driver.device_get(99)
    with pytest.raises(cuda.runtime.CUDARuntimeError):
        cuda.runtime.set_device(99)
    assert cuda.runtime.get_last_error() is cuda.runtime.Error.ErrorInvalidDevice
