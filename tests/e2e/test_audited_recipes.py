"""What the recipes of NVML, cuFile, NCCL and cuDNN say, where the C types alone would mislead.

cuDNN's descriptors need no GPU, so those tests call the real library. The stand-ins behave as the headers describe.
"""

import re
import textwrap

import pytest
from provisions import TOOLKITS, toolkit

PRELUDE = """
import ctypes, gc, re, weakref
import numpy as np
from pytest import raises
from stand_in import StandIn
from acme.bindings import cudnn, cufile, nccl, nvml

class OnDevice:
    def __init__(self, length, typestr="<f4"):
        self.__cuda_array_interface__ = dict(version=3, data=(4096, False), shape=(length,), typestr=typestr)

def refused(parameter):
    return raises((TypeError, ValueError), match=f"argument '{parameter}'")
"""
SONAMES = {"nvml": "libnvidia-ml.so.1", "cufile": "libcufile.so.0", "nccl": "libnccl.so.2", "cudnn": "libcudnn.so.9"}


@pytest.fixture(scope="module")
def run(catalogue):
    """Runs code with the newest toolkit. If a library is named, `fake` is its stand-in."""
    project = catalogue("newest")
    project.run("stub", *SONAMES, "-o", "stand-ins")
    project.env["PYTHONPATH"] = str(project.root / "stand-ins")
    # That toolkit has only headers.
    project.env["ORCHESTRATE_LIBRARY_CUDNN"] = str(toolkit("13.0") / "nvidia/cudnn/lib" / SONAMES["cudnn"])

    def run(code, fake=None):
        activate = f"fake = StandIn('stand-ins/{SONAMES[fake]}').activate('{fake}')\n" if fake else ""
        project.python(PRELUDE + activate + textwrap.dedent(code))

    return run


@pytest.fixture(scope="module", params=TOOLKITS)
def described(request, catalogue):
    return {entry["library"]: entry["api"] for entry in catalogue(request.param).json("coverage")["libraries"]}


def parameters_of(api):
    return [(name, each) for name, function in api["functions"].items() for each in function["parameters"]]


def test_each_nccl_buffer_has_a_length_and_a_place_unless_only_the_root_uses_it(described):
    unchecked = {
        (re.sub("^p|Config$", "", name), each["c_name"])
        for name, each in parameters_of(described["nccl"])
        if each["c_name"].endswith("buff") and "Register" not in name
        if not each["length_expression"] or each["place"] != "device"
    }
    assert unchecked == {
        ("ncclBroadcast", "sendbuff"),
        ("ncclScatter", "sendbuff"),
        ("ncclReduce", "recvbuff"),
        ("ncclGather", "recvbuff"),
    }


def test_all_cudnn_data_has_a_place(described):
    """The exceptions hold either kind of pointer, or are only offset from."""
    placeless = {
        (name, each["c_name"])
        for name, each in parameters_of(described["cudnn"])
        if each["role"] == "pointer" and not each["place"] and not each["class"]
        if not re.search("FusedOps|Callback|Get.*Weight", name)
    }
    assert placeless == set()


def test_nvml_structs_carry_their_versions(run):
    run("""
    kinds = {kind for kind in (getattr(nvml, name) for name in nvml.__all__) if hasattr(kind, "_c_name")}
    stamped = [kind for kind in kinds if "version" in kind._fields and kind.__name__[-3:-1] == "_v"]
    assert len(stamped) > 50
    for kind in stamped:
        assert kind().version == kind().nbytes | int(kind.__name__[-1]) << 24, kind
    """)


def test_nvml_performance_states_are_measured_in_bytes(run):
    code = """
    def answer(call):
        room = call.arguments["size"] // 4
        call.write("pstates", [0, 8] + [int(nvml.Pstates.PSTATE_UNKNOWN)] * (room - 2))

    fake.on("nvmlDeviceGetSupportedPerformanceStates", answer)
    assert nvml.device_get_supported_performance_states(1) == [0, 8]
    states = np.zeros(16, "i4")
    nvml.device_get_supported_performance_states(1, states, 64)
    assert states.tolist() == [0, 8] + [32] * 14
    with refused("pstates"):
        nvml.device_get_supported_performance_states(1, states, 68)
    """
    run(code, fake="nvml")


def test_nvml_lists_survive_a_process_that_starts_meanwhile(run):
    code = """
    running = [nvml.ProcessInfo(pid=10)]

    def answer(call):
        room = call.read("infoCount")[0]
        if len(fake.calls) == 2:
            running.extend(nvml.ProcessInfo(pid=pid) for pid in range(11, 99))
        call.write("infoCount", len(running))
        if room < len(running):
            return nvml.Return.ERROR_INSUFFICIENT_SIZE
        call.write("infos", running)

    fake.on("nvmlDeviceGetComputeRunningProcesses", answer)
    assert [each.pid for each in nvml.device_get_compute_running_processes(1)] == list(range(10, 99))
    """
    run(code, fake="nvml")


def test_nvml_accounting_pids_get_room_from_the_start(run):
    """The driver calls a null list too small, even when there is nothing to put in it."""
    code = """
    def answer(call):
        room = call.read("count")[0]
        call.write("count", len(pids))
        if room < len(pids) or not call.arguments["pids"]:
            return nvml.Return.ERROR_INSUFFICIENT_SIZE
        call.write("pids", pids)

    fake.on("nvmlDeviceGetAccountingPids", answer)
    for pids in ([], [7], list(range(5000))):
        assert nvml.device_get_accounting_pids(1) == pids
    """
    run(code, fake="nvml")


def test_nvml_names_and_metadata_have_the_room_they_need(run):
    code = """
    path = "/folder" * 100
    fake.on("nvmlSystemGetProcessName", lambda call: call.write("name", path.encode()[: call.arguments["length"] - 1]))
    assert nvml.system_get_process_name(1) == path
    nvml.device_get_gsp_firmware_version(1, bytearray(nvml.GSP_FIRMWARE_VERSION_BUF_SIZE))
    with refused("version"):
        nvml.device_get_gsp_firmware_version(1, bytearray(nvml.GSP_FIRMWARE_VERSION_BUF_SIZE - 1))
    metadata = nvml.VgpuPgpuMetadata.from_buffer(bytearray(5000))
    assert nvml.device_get_vgpu_metadata(1, metadata, 5000) == 5000
    with refused("pgpu_metadata"):
        nvml.device_get_vgpu_metadata(1, metadata, 5001)
    """
    run(code, fake="nvml")


def test_cufile_transfers_raise_when_they_fail(run):
    code = """
    data = np.zeros(16, "u1")
    pieces = cufile.IOVec(2, base=data, len=8)
    for name, arguments in dict(Read=(data, 16), Write=(data, 16), Readv=(pieces, 2), Writev=(pieces, 2)).items():
        transfer = getattr(cufile, name.lower())
        fake.returns(f"cuFile{name}", 16)
        assert transfer(1, *arguments, 0, 0) == 16
        fake.returns(f"cuFile{name}", -1)
        with raises(OSError):
            transfer(1, *arguments, 0, 0)
        fake.returns(f"cuFile{name}", -cufile.OpError.HANDLE_NOT_REGISTERED)
        with raises(cufile.cuFileError, match="HANDLE_NOT_REGISTERED"):
            transfer(1, *arguments, 0, 0)
    """
    run(code, fake="cufile")


def test_cufile_counts_the_offset_into_the_buffer(run):
    code = """
    cufile.read(1, OnDevice(4), 8, 0, 8)
    cufile.read(1, OnDevice(4), 0, 0, 99)
    for transfer in (cufile.read, cufile.write):
        with refused("buf_ptr_base"):
            transfer(1, OnDevice(4), 8, 0, 9)
    with refused("iov"):
        cufile.readv(1, cufile.IOVec(2), 3, 0, 0)

    size, zero, done = np.array([16], "u8"), np.zeros(1, "i8"), np.zeros(1, "i8")
    for source in (bytes(16), OnDevice(4)):
        cufile.write_async(1, source, size, zero, zero, done, None)
    for target in (bytes(16), OnDevice(3)):
        with refused("buf_ptr_base"):
            cufile.read_async(1, target, size, zero, zero, done, None)
    with refused("bytes_read_p"):
        cufile.read_async(1, OnDevice(4), size, zero, zero, np.zeros(1, "i4"), None)
    """
    run(code, fake="cufile")


def test_cufile_uuids_are_bytes(run):
    run("""
    uuid = bytes(range(0, 256, 16))
    assert cufile.PerGpuStats.from_bytes(uuid.ljust(cufile.PerGpuStats().nbytes)).uuid == uuid
    """)


def test_nccl_handles_may_be_written_after_the_call(run):
    code = """
    unique = nccl.UniqueId()
    calls = [
        ("comm", lambda: nccl.comm_init_rank(1, unique, 0)),
        ("comm", lambda: nccl.comm_init_rank_config(1, unique, 0, None)),
        ("newcomm", lambda: nccl.comm_init_rank_scalable(1, 0, 1, [unique], None)),
        ("newcomm", lambda: nccl.comm_split(1, 0, 0, None)),
        ("newcomm", lambda: nccl.comm_shrink(1, [1], 1, None, 0)),
        ("newcomm", lambda: nccl.comm_grow(1, 2, None, -1, None)),
        ("win", lambda: nccl.comm_window_register(1, 4096, 4096, 0)),
    ]
    made = [(make(), fake.calls[-1].arguments[parameter]) for parameter, make in calls]
    for number, (_, address) in enumerate(made, 100):
        ctypes.c_size_t.from_address(address).value = number
    assert [int(handle) for handle, _ in made] == list(range(100, 107))
    nccl.comm_count(made[3][0])
    assert fake.calls[-1].arguments["comm"] == 103
    """
    run(code, fake="nccl")


def test_nccl_counts_elements_of_the_stated_type(run):
    code = """
    Type, add = nccl.DataType, nccl.RedOp.Sum
    for kind in Type:
        if kind != Type.NumTypes:
            size = int(re.search(r"\\d+", kind.name)[0]) // 8
            nccl.send(OnDevice(3 * size, "|u1"), 3, kind, 0, 1, None)
            nccl.all_gather(OnDevice(3 * size, "|u1"), 4096, 3, kind, 1, None)
            nccl.all_reduce(OnDevice(3 * size, "|u1"), 4096, 3, kind, add, 1, None)
            short = OnDevice(3 * size - 1, "|u1")
            with refused("recvbuff"):
                nccl.recv(short, 3, kind, 0, 1, None)
            with refused("recvbuff"):
                nccl.all_gather(4096, short, 3, kind, 1, None)
            with refused("recvbuff"):
                nccl.all_reduce(4096, short, 3, kind, add, 1, None)
    with refused("sendbuff"):
        nccl.all_reduce(OnDevice(4, "<f8"), OnDevice(4), 4, Type.Float32, add, 1, None)
    with refused("sendbuff"):
        nccl.send(np.zeros(4, "f4"), 4, Type.Float32, 0, 1, None)
    with refused("scalar"):
        nccl.red_op_create_pre_mul_sum(np.float32(2), Type.Float64, nccl.ScalarResidence.ScalarHostImmediate, 1)
    """
    run(code, fake="nccl")


def test_nccl_takes_what_its_users_rightly_pass(run):
    code = """
    Type, add = nccl.DataType, nccl.RedOp.Sum
    nccl.broadcast(None, OnDevice(4), 16, Type.Uint8, 1, 1, None)
    nccl.reduce(OnDevice(4), np.zeros(0), 4, Type.Float32, add, 1, 1, None)
    nccl.gather(OnDevice(4), OnDevice(0), 4, Type.Float32, 1, 1, None)
    nccl.scatter(np.zeros(0), OnDevice(4), 4, Type.Float32, 1, 1, None)
    nccl.all_reduce(OnDevice(4, "<c8"), OnDevice(4, "<c8"), 8, Type.Float32, add, 1, None)
    transposed = OnDevice(6)
    transposed.__cuda_array_interface__ |= dict(shape=(2, 3), strides=(4, 8))
    nccl.all_reduce(transposed, transposed, 6, Type.Float32, add, 1, None)
    nccl.reduce_scatter(OnDevice(8), OnDevice(4), Type.Float32, add, 1, None)
    assert fake.calls[-1].arguments["recvcount"] == 4
    for residence, scalar in zip(nccl.ScalarResidence, (OnDevice(1), np.float32(2))):
        nccl.red_op_create_pre_mul_sum(scalar, Type.Float32, residence, 1)
    assert len(fake.calls) == 9
    assert (nccl.EncryptionConfig().size, nccl.EncryptionConfig().magic) == (nccl.EncryptionConfig().nbytes, 0xCAFEBEEF)
    """
    run(code, fake="nccl")


def test_cudnn_fractions(run):
    run("""
    Name, Type = cudnn.BackendAttributeName, cudnn.BackendAttributeType
    fractions = [(3, 2), (5, 4)]
    for value in ([fractions], [2, np.array(fractions)]):
        resample = cudnn.backend_create_descriptor(cudnn.BackendDescriptorType.RESAMPLE_DESCRIPTOR)
        cudnn.backend_set_attribute(resample, Name.RESAMPLE_SPATIAL_DIMS, Type.INT64, 2)
        cudnn.backend_set_attribute(resample, Name.RESAMPLE_STRIDES, Type.FRACTION, *value)
        for name in (Name.RESAMPLE_WINDOW_DIMS, Name.RESAMPLE_PRE_PADDINGS, Name.RESAMPLE_POST_PADDINGS):
            cudnn.backend_set_attribute(resample, name, Type.FRACTION, [(2, 1), (2, 1)])
        cudnn.backend_finalize(resample)
        strides = cudnn.backend_get_attribute(resample, Name.RESAMPLE_STRIDES, Type.FRACTION)
        assert [(each.numerator, each.denominator) for each in strides] == fractions
    with refused("array_of_elements"):
        cudnn.backend_get_attribute(resample, Name.RESAMPLE_STRIDES, Type.FRACTION, 2, None, np.zeros(3, "i8"))
    """)


def test_cudnn_transforms_fold_only_the_spatial_dimensions(run):
    run("""
    transform = cudnn.create_tensor_transform_descriptor()
    layout, fold = cudnn.TensorFormat.NCHW, cudnn.FoldingDirection.FOLD
    cudnn.set_tensor_transform_descriptor(transform, 4, layout, None, None, None, fold)
    cudnn.set_tensor_transform_descriptor(transform, 4, layout, [0, 0, 1, 2], [0, 0, 3, 4], [5, 6], fold)
    _, before, after, folds, _ = cudnn.get_tensor_transform_descriptor(transform, 4)
    assert (before, after, folds[:2]) == ([0, 0, 1, 2], [0, 0, 3, 4], [5, 6])
    with refused("pad_after_a"):
        cudnn.set_tensor_transform_descriptor(transform, 4, layout, None, [3, 4], None, fold)
    with refused("fold_a"):
        cudnn.set_tensor_transform_descriptor(transform, 4, layout, None, None, [5], fold)
    """)


def test_cudnn_checks_factors_workspaces_and_states(run):
    code = """
    one, data = np.float32(1), OnDevice(4)
    cudnn.reduce_tensor(1, 1, None, 0, data, 16, one, 1, data, np.float64(0), 1, data)
    with refused("workspace"):
        cudnn.reduce_tensor(1, 1, None, 0, data, 17, one, 1, data, one, 1, data)
    for factor in (data, np.float16(1)):
        with refused("alpha"):
            cudnn.scale_tensor(1, 1, data, factor)
    with refused("y"):
        cudnn.scale_tensor(1, 1, np.zeros(4, "f4"), one)

    cudnn.set_dropout_descriptor(7, 1, 0.5, data, 16, 0)
    states = weakref.ref(data)
    del data, factor
    gc.collect()
    assert states()
    cudnn.destroy_dropout_descriptor(7)
    assert not states()
    """
    run(code, fake="cudnn")


def test_cudnn_causal_convolutions_check_their_tensors(run):
    code = """
    half, real = cudnn.DataType.HALF, cudnn.DataType.FLOAT
    sizes = dict(x=30, weight=12, bias=3, dy=30, dx=30, dweight=12, dbias=3)
    right = {name: OnDevice(size, "<f4" if name in ("dweight", "dbias") else "<f2") for name, size in sizes.items()}
    others = dict(stream=0, batch=2, dim=3, seq_len=5, kernel_size=4, data_type=half, dw_data_type=real, activation=0)
    cudnn.causal_conv1d_backward(**right, **others)
    for name, tensor in right.items():
        short = OnDevice(sizes[name] - 1, tensor.__cuda_array_interface__["typestr"])
        for wrong in (short, OnDevice(99, "<f8")):
            with refused(name):
                cudnn.causal_conv1d_backward(**right | {name: wrong}, **others)
    """
    run(code, fake="cudnn")
