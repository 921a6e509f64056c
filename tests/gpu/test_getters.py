"""What the libraries write, on a real GPU: each getter beside NVIDIA's packages, and handles that arrive late."""

import ctypes
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

# Getters whose answer is rightly not that of NVIDIA's packages, with the reason.
DIFFERENT = {
    "device_get_memory_info": "the other children allocate meanwhile",
    "device_get_memory_info_v2": "the other children allocate meanwhile",
    "mem_get_info": "the other children allocate meanwhile",
    "device_get_pcie_throughput": "each call measures anew",
    "device_get_samples": "the window moves; a test below compares the overlap",
    "mem_get_handle_for_address_range": "each call opens a new file",
    "device_get_gpu_instances": "theirs fails where there are none",
    "tex_ref_get_border_color": "theirs returns only the first of the four numbers",
}


@pytest.mark.parametrize(
    ("library", "oracle", "least"), [("nvml", "pynvml", 100), ("driver", "cuda.bindings.driver", 100)]
)
def test_every_getter_agrees_with_nvidias_packages(cuda, tmp_path, library, oracle, least):
    pytest.importorskip(oracle)
    printed = subprocess.check_output([sys.executable, Path(__file__).with_name("call_getters.py"), library])
    (tmp_path / f"{library}.json").write_bytes(printed)
    outcomes = [(name, *outcome) for name, each in json.loads(printed).items() for outcome in each]
    faults = ("differ", "raised", "crashed", "no arguments")
    wrong = [each for each in outcomes if each[1] in faults and not (each[1] == "differ" and each[0] in DIFFERENT)]
    assert not wrong, "\n".join(map(str, wrong))
    assert len({name for name, verdict, _ in outcomes if verdict == "agree"}) >= least


@pytest.fixture
def device(cuda):
    cuda.nvml.init()
    yield cuda.nvml.device_get_handle_by_pci_bus_id(cuda.driver.device_get_pci_bus_id(0))
    cuda.nvml.shutdown()


def test_nvml_fills_the_list_in_a_struct(cuda, device):
    nvml, room = cuda.nvml, cuda.nvml.ProcessDetail_v1(64)
    details = nvml.ProcessDetailList(proc_array=room, num_proc_array_entries=len(room))
    nvml.device_get_running_process_detail_list(device, details)
    running = [each.pid for each in nvml.device_get_compute_running_processes(device)]
    assert sorted(each.pid for each in room[: details.num_proc_array_entries]) == sorted(running) != []


def test_nvml_samples_are_those_of_pynvml(cuda, device):
    pynvml = pytest.importorskip("pynvml")
    power = cuda.nvml.SamplingType.TOTAL_POWER_SAMPLES
    pynvml.nvmlInit()
    _, ours = cuda.nvml.device_get_samples(device, power, 0)
    _, theirs = pynvml.nvmlDeviceGetSamples(ctypes.cast(device, pynvml.c_nvmlDevice_t), int(power), 0)
    pynvml.nvmlShutdown()
    recent = [each.sample_value.ui_val for each in ours][-10:]
    window = [each.sampleValue.uiVal for each in theirs]
    assert len(recent) == 10
    assert any(window[start : start + 10] == recent for start in range(len(window)))


def test_nvml_stays_within_the_room_that_the_recipe_asks_for(cuda, device):
    version, states = bytearray(b"\xff" * 256), np.full(32, -1, "i4")
    cuda.nvml.device_get_gsp_firmware_version(device, memoryview(version)[:64])
    cuda.nvml.device_get_supported_performance_states(device, states[:16])
    assert (version[64:], states[16:].tolist()) == (b"\xff" * 192, [-1] * 16)
    assert cuda.nvml.device_get_performance_state(device) in states[:16]


def wait_for(nccl, communicator):
    deadline = time.monotonic() + 60
    while nccl.comm_get_async_error(communicator) == nccl.Result.InProgress and time.monotonic() < deadline:
        time.sleep(0.01)
    assert nccl.comm_get_async_error(communicator) == nccl.Result.Success


@pytest.fixture
def nccl(cuda, torch, monkeypatch):
    # One rank talks only to itself.
    monkeypatch.setenv("NCCL_SOCKET_IFNAME", os.environ.get("NCCL_SOCKET_IFNAME", "lo"))
    return cuda.nccl


def check_and_destroy(nccl, torch, communicator):
    sent, received = torch.arange(10.0, device="cuda"), torch.zeros(10, device="cuda")
    nccl.all_reduce(sent, received, 10, nccl.DataType.Float32, nccl.RedOp.Sum, communicator, None)
    wait_for(nccl, communicator)
    assert (received.tolist(), nccl.comm_count(communicator)) == (sent.tolist(), 1)
    nccl.comm_destroy(communicator)


def test_nccl_communicators_made_in_a_group(nccl, torch):
    nccl.group_start()
    parent = nccl.comm_init_rank(1, nccl.get_unique_id(), 0)
    nccl.group_end()
    nccl.group_start()
    child = nccl.comm_split(parent, 0, 0, None)
    nccl.group_end()
    assert int(child) not in (0, int(parent))
    check_and_destroy(nccl, torch, child)
    check_and_destroy(nccl, torch, parent)


def test_nccl_communicators_that_do_not_block(nccl, torch):
    parent = nccl.comm_init_rank_config(1, nccl.get_unique_id(), 0, nccl.Config(blocking=0))
    wait_for(nccl, parent)
    child = nccl.comm_split(parent, 0, 0, nccl.Config(blocking=0))
    wait_for(nccl, parent)
    assert int(child) not in (0, int(parent))
    wait_for(nccl, child)
    check_and_destroy(nccl, torch, child)
    check_and_destroy(nccl, torch, parent)


def test_nccl_checks_real_tensors(nccl, torch):
    communicator = nccl.comm_init_rank(1, nccl.get_unique_id(), 0)
    real, byte, add = nccl.DataType.Float32, nccl.DataType.Uint8, nccl.RedOp.Sum
    sent, received = torch.arange(10.0, device="cuda"), torch.zeros(10, device="cuda")
    for wrong in (received[:9], received.double(), received.cpu()):
        with pytest.raises((TypeError, ValueError), match="recvbuff"):
            nccl.all_reduce(sent, wrong, 10, real, add, communicator, None)
    nccl.broadcast(sent, received, 40, byte, 0, communicator, None)
    assert received.tolist() == sent.tolist()
    nccl.comm_destroy(communicator)
