"""CUPTI watches a kernel, and NVTX's ranges, through callbacks that are written in Python."""

import contextlib
import ctypes
import importlib
import os
import subprocess
import sys

import numpy as np
import pytest

DOUBLING = 'extern "C" __global__ void doubled(float* x) { x[blockIdx.x * blockDim.x + threadIdx.x] *= 2; }'
BUFFER_BYTES = 1 << 20


def newest(cupti, stem):
    """Records come in the last version of their struct."""
    versions = [name.removeprefix(stem) for name in dir(cupti) if name.startswith(stem)]
    return getattr(cupti, stem + max(filter(str.isdigit, versions), key=int))


@contextlib.contextmanager
def tracing(cupti, *kinds):
    """Gives a list that receives the address of each record. The records live as long as the list."""

    class Records(list):
        buffers = ()

    records = Records()

    def provide(buffer_out, size_out, most_records_out):
        buffer = np.zeros(BUFFER_BYTES // 8, "u8")
        records.buffers += (buffer,)
        ctypes.c_void_p.from_address(buffer_out).value = buffer.ctypes.data
        ctypes.c_size_t.from_address(size_out).value = buffer.nbytes
        ctypes.c_size_t.from_address(most_records_out).value = 0

    def collect(context, stream_id, buffer, size, valid_size):
        status, record = cupti.activity_get_next_record(buffer, valid_size, 0)
        while status == cupti.Result.SUCCESS:
            records.append(record)
            status, record = cupti.activity_get_next_record(buffer, valid_size, record)

    cupti.activity_register_callbacks(provide, collect)
    for kind in kinds:
        cupti.activity_enable(kind)
    try:
        yield records
    finally:
        for kind in kinds:
            cupti.activity_disable(kind)
        cupti.activity_flush_all(cupti.ActivityFlag.FLUSH_FORCED)


def test_a_kernel_is_traced(cuda, cupy):
    cupti, kernel, x = cuda.cupti, cupy.RawKernel(DOUBLING, "doubled"), cupy.ones(96, "f4")
    cuda.driver.ctx_synchronize()
    with tracing(cupti, cupti.ActivityKind.CONCURRENT_KERNEL) as records:
        before = cupti.get_timestamp()
        kernel((3,), (32,), (x,))
        cuda.driver.ctx_synchronize()
    (record,) = map(newest(cupti, "ActivityKernel").from_ptr, records)
    assert (record.kind, record.name) == (cupti.ActivityKind.CONCURRENT_KERNEL, "doubled")
    assert (record.grid_x, record.block_x) == (3, 32)
    assert record.context_id == cupti.get_context_id(cuda.driver.ctx_get_current())
    assert before < record.start < record.end
    assert cupti.activity_get_num_dropped_records(None, 0) == 0
    assert x.get().tolist() == [2] * 96


def test_a_callback_reads_a_driver_calls_arguments(cuda):
    cupti, seen = cuda.cupti, []

    def watch(userdata, domain, callback_id, address):
        data = cupti.CallbackData.from_ptr(address)
        arguments = cupti.CuMemAlloc_v2Params.from_ptr(data.function_params)
        seen.append((data.callback_site, data.function_name, arguments.bytesize))

    call = cupti.CallbackDomain.DRIVER_API, cupti.DriverApiTraceCbid.cuMemAlloc_v2
    subscriber = cupti.subscribe(watch, None)
    try:
        cupti.enable_callback(1, subscriber, *call)
        assert cupti.get_callback_state(subscriber, *call) == 1
        cuda.driver.mem_free(cuda.driver.mem_alloc(4321))
    finally:
        cupti.unsubscribe(subscriber)
    sites = cupti.ApiCallbackSite.API_ENTER, cupti.ApiCallbackSite.API_EXIT
    assert seen == [(site, cupti.get_callback_name(*call), 4321) for site in sites]


def test_activity_attributes_are_python_values(cuda):
    cupti, limit = cuda.cupti, cuda.cupti.ActivityAttribute.ATTR_DEVICE_BUFFER_POOL_LIMIT
    usual = cupti.activity_get_attribute(limit)
    cupti.activity_set_attribute(limit, usual + 1)
    assert cupti.activity_get_attribute(limit) == usual + 1
    cupti.activity_set_attribute(limit, usual)
    assert cupti.activity_get_attribute(cupti.ActivityAttribute.ATTR_ZEROED_OUT_ACTIVITY_BUFFER) == 0


def test_the_profilers_structs_come_with_their_size(cuda):
    cupti, chip = cuda.cupti, cuda.cupti.DeviceGetChipNameParams(device_index=0)
    cupti.profiler_initialize(cupti.ProfilerInitializeParams())
    try:
        cupti.device_get_chip_name(chip)
        counted = cupti.SassMetricsGetNumOfMetricsParams(p_chip_name=chip.p_chip_name)
        cupti.sass_metrics_get_num_of_metrics(counted)
        metrics = cupti.SassMetricsMetricDetails(counted.num_of_metrics)
        cupti.sass_metrics_get_metrics(
            cupti.SassMetricsGetMetricsParams(p_chip_name=chip.p_chip_name, p_metrics_list=metrics)
        )
        assert "smsp__sass_inst_executed" in [metric.p_metric_name for metric in metrics]
        with pytest.raises(cupti.cuptiError, match="INVALID_PARAMETER"):
            cupti.device_get_chip_name(cupti.DeviceGetChipNameParams(struct_size=0))
    finally:
        cupti.profiler_deinitialize(cupti.ProfilerDeInitializeParams())


def test_records_are_read_only_from_enough_host_memory(cuda, cupy):
    with pytest.raises(ValueError, match="holds 8"):
        cuda.cupti.activity_get_next_record(bytearray(8), 64, 0)
    with pytest.raises((TypeError, ValueError), match="host"):
        cuda.cupti.activity_get_next_record(cupy.zeros(64, "u1"), 64, 0)


def print_traced_ranges():
    """NVTX looks for a tool once, at its first call, so this needs a process of its own."""
    from acme.bindings import cupti, driver, nvtx

    os.environ["NVTX_INJECTION64_PATH"] = importlib.import_module("acme.bindings._internal.cupti").library_path()
    driver.init(0)
    with tracing(cupti, cupti.ActivityKind.MARKER) as records:
        nvtx.range_push_a("outer")
        event = nvtx.EventAttributes(message_type=nvtx.MessageType.ASCII)
        event.message.ascii = "inner"
        nvtx.domain_mark_ex(nvtx.domain_create_a("acme"), event)
        nvtx.range_pop()
    for marker in sorted(map(newest(cupti, "ActivityMarker").from_ptr, records), key=lambda each: each.timestamp):
        print(marker.name, marker.domain)


def test_cupti_sees_nvtx_ranges(cuda):
    assert cuda.cupti.get_version() > 0
    assert cuda.nvtx.EventAttributes().size == cuda.nvtx.EVENT_ATTRIB_STRUCT_SIZE
    printed = subprocess.check_output([sys.executable, __file__], text=True)
    assert printed.splitlines() == ["outer None", "inner acme", "None None"]


if __name__ == "__main__":
    print_traced_ranges()
