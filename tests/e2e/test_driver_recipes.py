"""The recipes of the driver and the runtime against stand-ins, and those of the JIT libraries against the real ones."""

import re
import textwrap

import pytest
from provisions import TOOLKITS, libraries_of

LIBRARIES = ["driver", "runtime", "nvrtc", "nvjitlink", "nvvm", "nvfatbin"]

HELPERS = """
import ctypes, gc, weakref
import numpy as np
from pytest import raises

class Device:
    '''Describes device memory, and has none.'''
    def __init__(self, *shape, typestr="|u1", strides=None, readonly=False):
        self.__cuda_array_interface__ = dict(version=3, data=(4096, readonly), shape=shape, typestr=typestr, strides=strides)

def host(size):
    return np.zeros(size, "u1")

def is_kept(give, release):
    '''Whether an array that only the bindings hold lives until it is released, and no longer.'''
    array = host(64)
    alive, handle = weakref.ref(array), give(array)
    del array
    gc.collect()
    lived = alive() is not None
    release(handle)
    gc.collect()
    return lived and alive() is None
"""
STAND_INS = """
from glob import glob
from stand_in import StandIn
from acme.bindings import driver, runtime
cuda = StandIn("stand-ins/libcuda.so.1").activate("driver")
cudart = StandIn(glob("stand-ins/libcudart.so.*")[0]).activate("runtime")
"""
JIT = """
from acme.bindings import nvfatbin, nvjitlink, nvrtc, nvvm

def compile_to_ptx(source):
    program = nvrtc.create_program(source, None, 0, [], [])
    nvrtc.compile_program(program, 2, ["-arch=compute_80", "-rdc=true"])
    return nvrtc.get_ptx(program)
"""


@pytest.fixture(scope="module")
def projects(catalogue, tmp_path_factory):
    """For each toolkit, a project of these libraries alone."""
    return {
        name: catalogue(name)
        .clone(tmp_path_factory.mktemp("driver-recipes"))
        .make_catalogue(*(library for library in LIBRARIES if library in libraries_of(name)))
        for name in TOOLKITS
    }


def runner(project, preamble):
    return lambda code: project.python(HELPERS + preamble + textwrap.dedent(code))


@pytest.fixture(scope="module")
def with_stand_ins(projects):
    """Gives a function that runs code on the named toolkit, with `cuda` and `cudart` standing in."""

    def make(name):
        project = projects[name]
        if "PYTHONPATH" not in project.env:
            project.run("stub", "driver", "runtime", "-o", "stand-ins")
            project.env["PYTHONPATH"] = str(project.root / "stand-ins")
        return runner(project, STAND_INS)

    return make


@pytest.fixture(params=["12.9", "newest"])
def run(request, with_stand_ins):
    return with_stand_ins(request.param)


@pytest.fixture(params=["12.9", "13.0"])
def run_jit(request, projects):
    return runner(projects[request.param], JIT)


@pytest.mark.parametrize("name", TOOLKITS)
def test_every_copy_and_memset_has_lengths(projects, name):
    """A rule that names a parameter in vain is silent, so a renamed one would lose its check unseen."""
    lengths = {
        (c_name, parameter["c_name"]): parameter["length_expression"]
        for library in projects[name].json("coverage", "driver", "runtime")["libraries"]
        for c_name, function in library["api"]["functions"].items()
        if re.search("Mem(cpy|set|Prefetch|Advise)|HostRegister|Stream(Wait|Write)Value", c_name)
        for parameter in function["parameters"]
        if re.fullmatch(r"CUdeviceptr|(const )?void \*", parameter["type"]) and parameter["c_name"] != "symbol"
    }
    assert len(lengths) > 80
    assert [key for key, length in lengths.items() if not length] == []


def test_a_call_takes_the_bytes_that_it_touches_and_no_fewer(run):
    run("""
    kind = runtime.MemcpyKind.Default
    # Three rows of 8 bytes that lie 20 apart end at byte 48.
    for size, call in [
        (5, lambda x: driver.memset_d8(x, 0, 5)),
        (10, lambda x: driver.memset_d16(x, 0, 5)),
        (20, lambda x: driver.memset_d32_async(x, 0, 5, None)),
        (48, lambda x: driver.memset_d2d8(x, 20, 0, 8, 3)),
        (48, lambda x: driver.memset_d2d16_async(x, 20, 0, 4, 3, None)),
        (48, lambda x: driver.memset_d2d32(x, 20, 0, 2, 3)),
        (8, lambda x: driver.memset_d2d32(x, 0, 0, 2, 1)),
        (4, lambda x: driver.stream_wait_value32(None, x, 0, 0)),
        (8, lambda x: driver.stream_write_value64(None, x, 0, 0)),
        (48, lambda x: runtime.memset2d(x, 20, 0, 8, 3)),
        (48, lambda x: runtime.memcpy2d(x, 20, 4096, 64, 8, 3, kind)),
        (48, lambda x: runtime.memcpy2d(4096, 64, x, 20, 8, 3, kind)),
        (48, lambda x: runtime.memcpy2d_to_array(1, 7, 7, x, 20, 8, 3, kind)),
        (48, lambda x: runtime.memcpy2d_from_array(x, 20, 1, 7, 7, 8, 3, kind)),
    ]:
        call(Device(size))
        with raises(ValueError):
            call(Device(size - 1))
    """)


def test_only_a_pitched_call_takes_a_block_of_a_matrix(run):
    run("""
    block = Device(3, 2, typestr="<f4", strides=(20, 4))
    driver.memset_d2d32(block, 20, 0, 2, 3)
    runtime.memcpy2d(host(24), 8, block, 20, 8, 3, runtime.MemcpyKind.DeviceToHost)
    with raises(ValueError):
        driver.memset_d2d32(block, 8, 0, 2, 3)
    with raises(ValueError):
        driver.memcpy_dtoh(host(24), block, 24)
    """)


def test_places_and_read_only_memory(run):
    run("""
    for misplaced in [
        lambda: driver.memcpy_htod(host(8), host(8), 8),
        lambda: driver.memcpy_dtoh(Device(8), Device(8), 8),
        lambda: driver.memset_d8(host(8), 0, 8),
        lambda: driver.module_load_data(Device(8)),
        lambda: runtime.memset(host(8), 0, 8),
    ]:
        with raises(TypeError, match="host|device"):
            misplaced()
    constant = Device(8, readonly=True)
    for write in [
        lambda: driver.memcpy(constant, 4096, 8),
        lambda: driver.memcpy_htod(constant, bytes(8), 8),
        lambda: driver.memset_d32(constant, 0, 2),
        lambda: driver.stream_write_value32(None, constant, 0, 0),
    ]:
        with raises(ValueError, match="read-only"):
            write()
    driver.memcpy(host(8), constant, 8)
    driver.stream_wait_value32(None, constant, 0, 0)
    driver.mem_host_register(bytes(8), 8, driver.MEMHOSTREGISTER_READ_ONLY)
    """)


def test_a_tensor_map_needs_its_strides_and_corners(run):
    run("""
    def encode(strides, corner):
        driver.tensor_map_encode_im2col(0, 4, 4096, [8] * 4, strides, corner, [0, 0], 8, 8, [1] * 4, 0, 0, 0, 0)
    encode([16, 128, 1024], [0, 0])
    with raises(ValueError, match="global_strides"):
        encode([16, 128], [0, 0])
    with raises(ValueError, match="lower_corner"):
        encode([16, 128, 1024], [0])
    """)


def test_the_linker_writes_to_its_option_values_later(run):
    run("""
    options = [driver.JitOption.INFO_LOG_BUFFER, driver.JitOption.INFO_LOG_BUFFER_SIZE_BYTES]
    cuda.returns("cuLinkCreate", stateOut=7)
    def kept_values():
        address = [call for call in cuda.calls if call.name == "cuLinkCreate"][-1].arguments["optionValues"]
        return (ctypes.c_size_t * 2).from_address(address)

    log = host(64)
    driver.link_create(2, options, [log, 64])
    driver.module_load_data_ex(b"", 2, options, [1, 2])
    assert list(kept_values()) == [log.ctypes.data, 64]
    driver.link_destroy(7)

    values = np.array([log.ctypes.data, 64], "u8")
    driver.link_create(2, options, values)
    kept_values()[1] = 37
    assert values[1] == 37
    driver.link_destroy(7)
    """)


def test_loading_writes_option_values_back(run):
    run("""
    cuda.returns("cuModuleLoadDataEx", optionValues=[37])
    cudart.returns("cudaLibraryLoadData", jitOptionsValues=[38])
    values = [64]
    driver.module_load_data_ex(b"", 1, [driver.JitOption.INFO_LOG_BUFFER_SIZE_BYTES], values)
    assert values == [37]
    runtime.library_load_data(b"", [runtime.JitOption.InfoLogBufferSizeBytes], values, 1, [], [], 0)
    assert values == [38]
    """)


def test_memory_lives_as_long_as_the_library_points_to_it(run):
    run("""
    cuda.returns("cuLinkCreate", stateOut=7)
    cuda.returns("cuLibraryLoadData", library=8)
    cuda.returns("cuLogsRegisterCallback", callback_out=9)
    log = [driver.JitOption.INFO_LOG_BUFFER]
    assert is_kept(lambda x: driver.link_create(1, log, [x]), driver.link_destroy)
    assert is_kept(lambda x: driver.library_load_data(b"", log, [x], 1, [], [], 0), driver.library_unload)
    assert is_kept(lambda x: driver.logs_register_callback(print, x), driver.logs_unregister_callback)
    assert is_kept(lambda x: driver.mem_host_register(x, 64, 0) or x.ctypes.data, driver.mem_host_unregister)
    assert is_kept(lambda x: runtime.host_register(x, 64, 0) or x.ctypes.data, runtime.host_unregister)
    """)


def test_lists_come_back_whole_and_without_padding(run):
    run("""
    def accessed_by(call):
        call.write("data", np.array([0, 1, -1, *[-2] * 999], "i4").tobytes()[: call.arguments["dataSize"]])
    cuda.on("cuMemRangeGetAttribute", accessed_by)
    cudart.on("cudaMemRangeGetAttribute", accessed_by)
    assert driver.mem_range_get_attribute(driver.MemRangeAttribute.ACCESSED_BY, 4096, 8) == [0, 1, -1]
    assert runtime.mem_range_get_attribute(runtime.MemRangeAttribute.AccessedBy, 4096, 8) == [0, 1, -1]
    assert driver.mem_range_get_attribute(None, 16, driver.MemRangeAttribute.ACCESSED_BY, 4096, 8) == [0, 1, -1, -2]
    """)


def test_a_fabric_handle_has_64_bytes(run):
    run("""
    content, fabric = bytes(range(64)), driver.MemAllocationHandleType.FABRIC
    cuda.returns("cuMemExportToShareableHandle", shareableHandle=content)
    cudart.returns("cudaMemPoolExportToShareableHandle", shareableHandle=content)
    assert driver.mem_export_to_shareable_handle(1, fabric, 0).data == content
    assert runtime.mem_pool_export_to_shareable_handle(1, fabric, 0).reserved == content
    with raises(ValueError):
        driver.mem_export_to_shareable_handle(host(63), 1, fabric, 0)
    driver.mem_import_from_shareable_handle(content, fabric)
    driver.mem_import_from_shareable_handle(3, driver.MemAllocationHandleType.POSIX_FILE_DESCRIPTOR)
    with raises(ValueError):
        driver.mem_import_from_shareable_handle(content[:63], fabric)
    with raises(ValueError):
        runtime.mem_pool_import_from_shareable_handle(content[:63], fabric, 0)
    """)


def test_the_index_of_a_failed_copy_can_be_read(with_stand_ins):
    with_stand_ins("12.9")("""
    assert driver.memcpy_batch_async([1], [2], [3], 1, [], [], 0, None) == 0
    cuda.returns("cuMemcpyBatchAsync", 1, failIdx=5)
    index = np.zeros(1, "u8")
    with raises(driver.CUDAError):
        driver.memcpy_batch_async([1], [2], [3], 1, [], [], 0, index, None)
    assert index[0] == 5
    """)


def test_outputs_that_are_arrays(with_stand_ins):
    with_stand_ins("newest")("""
    for module in (driver, runtime):
        module.mem_get_location_info(4096, 9, 4, 0, module.MemLocation(3))
        with raises(ValueError):
            module.mem_get_location_info(4096, 9, 4, 0, module.MemLocation(2))
    cuda.on("cuDeviceGetCliqueInfo", lambda call: call.write("count", min(2, call.read("count")[0])))
    assert len(driver.device_get_clique_info(0)) == 2
    """)


def test_nvjitlink_names_its_inputs_after_their_strings_are_gone(run_jit):
    run_jit("""
    import pathlib
    ptx = compile_to_ptx("extern __device__ int missing(); __global__ void k(int* p) { *p = missing(); }")
    stem = "a name of some length"
    pathlib.Path(stem + ".ptx").write_bytes(ptx)
    for add in (
        lambda link: nvjitlink.add_data(link, nvjitlink.InputType.PTX, ptx, len(ptx), stem + ".ptx"),
        lambda link: nvjitlink.add_file(link, nvjitlink.InputType.PTX, stem + ".ptx"),
    ):
        link = nvjitlink.create(1, ["-arch=sm_80"])
        add(link)
        reusing_freed_memory = ["x" * size for size in range(2, 64) for _ in range(999)]
        with raises(nvjitlink.nvJitLinkError):
            nvjitlink.complete(link)
        assert b"'a name of some length.ptx'" in nvjitlink.get_error_log(link)
        nvjitlink.destroy(link)
    """)


def test_nvrtc_keeps_the_payload_of_its_callback(run_jit):
    run_jit("""
    def compile_with(payload):
        program, seen = nvrtc.create_program("__global__ void k() {}", None, 0, [], []), set()
        nvrtc.set_flow_callback(program, lambda address, _: seen.add(address), payload)
        nvrtc.compile_program(program, 0, [])
        assert seen == {payload.ctypes.data}
        return program
    assert is_kept(compile_with, nvrtc.destroy_program)
    """)


def test_code_is_host_memory_of_any_element_type(run_jit):
    run_jit("""
    ptx = compile_to_ptx("__global__ void k() {}")
    words = np.frombuffer(ptx + bytes(-len(ptx) % 4), "u4")
    link, fatbin, program = nvjitlink.create(1, ["-arch=sm_80"]), nvfatbin.create(["-compress=false"], 1), nvvm.create_program()
    for add in (
        lambda code, size: nvjitlink.add_data(link, nvjitlink.InputType.PTX, code, size, None),
        lambda code, size: nvfatbin.add_ptx(fatbin, code, size, "80", "k", ""),
        lambda code, size: nvvm.add_module_to_program(program, code, size, None),
    ):
        with raises(TypeError, match="host"):
            add(Device(8), 8)
        with raises(ValueError):
            add(words, words.nbytes + 1)
        add(words, len(ptx))
    nvjitlink.complete(link)
    assert nvjitlink.get_linked_cubin(link).startswith(b"\\x7fELF")
    assert b".entry _Z1kv" in nvfatbin.get(fatbin)
    """)
