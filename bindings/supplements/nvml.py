"""The functions that `cuda.bindings.nvml` calls in its own way; see `_additions.attach_supplement`.

Where C passes a versioned struct, these take its inputs and return its outputs.
"""

from __future__ import annotations

from contextlib import suppress

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

generated: Any = None  # the generated module, once it has asked for this one
ADDED = ["check_status_size"]


def _filled(function: Callable[..., Any], arguments: tuple[Any, ...], struct: Any) -> Any:
    """Pass the struct after the other arguments, and return it."""
    function(*arguments, struct)
    return struct


def _listed(call: Callable[[], Any], struct: Any, count: str, array: str, allocate: Callable[[int], Any]) -> Any:
    """Call once to learn the count in a struct, and again with an array of that length, which is returned."""
    with suppress(generated.InsufficientSizeError):
        call()
    items = allocate(getattr(struct, count))
    if len(items):
        setattr(struct, array, items)
        call()
    return items[: getattr(struct, count)]


def _words(length: int) -> Any:
    return memoryview(bytearray(4 * length)).cast("I")


def check_status_size(status: int) -> None:
    """Raise for any failure but a lack of room."""
    if status != generated.Return.ERROR_INSUFFICIENT_SIZE:
        generated.check_status(status)


# One field of what C returns.


def device_get_capabilities(device: int) -> Any:
    """Return the capabilities as a mask."""
    return generated._device_get_capabilities(device).cap_mask


def device_get_current_clock_freqs(device: int) -> Any:
    """Return the clocks as text."""
    return generated._device_get_current_clock_freqs(device).str


def device_get_hostname_v1(device: int) -> Any:
    """Return the device's host name."""
    return generated._device_get_hostname_v1(device).value


def device_get_margin_temperature(device: int) -> Any:
    """Return the degrees left before a slowdown."""
    return generated._device_get_margin_temperature(device).margin_temperature


def device_get_pdi(device: int) -> Any:
    """Return the device's identifier."""
    return generated._device_get_pdi(device).value


def device_get_performance_modes(device: int) -> Any:
    """Return the performance modes as text."""
    return generated._device_get_performance_modes(device).str


def device_get_unrepairable_memory_flag_v1(device: int) -> Any:
    """Return whether some memory is beyond repair."""
    return generated._device_get_unrepairable_memory_flag_v1(device).b_unrepairable_memory


def device_get_vgpu_heterogeneous_mode(device: int) -> Any:
    """Return whether vGPUs may be of several types."""
    return generated._device_get_vgpu_heterogeneous_mode(device).mode


def gpu_instance_get_vgpu_heterogeneous_mode(gpu_instance: int) -> Any:
    """Return whether vGPUs may be of several types."""
    return generated._gpu_instance_get_vgpu_heterogeneous_mode(gpu_instance).mode


def system_get_conf_compute_key_rotation_threshold_info() -> Any:
    """Return the advantage at which keys are rotated."""
    return generated._system_get_conf_compute_key_rotation_threshold_info().attacker_advantage


def vgpu_instance_get_placement_id(vgpu_instance: int) -> Any:
    """Return the vGPU's placement."""
    return generated._vgpu_instance_get_placement_id(vgpu_instance).placement_id


def vgpu_instance_get_runtime_state_size(vgpu_instance: int) -> Any:
    """Return the bytes of the vGPU's state."""
    return generated._vgpu_instance_get_runtime_state_size(vgpu_instance).size


def system_get_driver_branch() -> Any:
    """Return the driver's branch."""
    branch = generated.SystemDriverBranchInfo_v1()
    generated._system_get_driver_branch(branch, 80)
    return branch.branch


def device_get_dram_encryption_mode(device: int) -> Any:
    """Return the current mode and the pending one."""
    return tuple(each.encryption_state for each in generated._device_get_dram_encryption_mode(device))


# A struct that carries inputs too.


def device_get_clock_offsets(device: int, clock_type: int, pstate: int) -> Any:
    """Return a clock's offset and its limits."""
    return _filled(
        generated._device_get_clock_offsets, (device,), generated.ClockOffset_v1(type=clock_type, pstate=pstate)
    )


def device_get_conf_compute_gpu_attestation_report(device: int, nonce: bytes) -> Any:
    """Return the report for a nonce of 32 bytes."""
    return _filled(
        generated._device_get_conf_compute_gpu_attestation_report,
        (device,),
        generated.ConfComputeGpuAttestationReport(nonce=nonce),
    )


def device_get_fan_speed_rpm(device: int, fan: int) -> Any:
    """Return a fan's turns a minute."""
    return _filled(generated._device_get_fan_speed_rpm, (device,), generated.FanSpeedInfo_v1(fan=fan)).speed


def device_get_temperature_v(device: int, sensorType: int) -> Any:
    """Return a sensor's degrees."""
    return _filled(
        generated._device_get_temperature_v, (device,), generated.Temperature_v1(sensor_type=sensorType)
    ).temperature


def event_set_get_context_info_v1(set: int, index: int) -> Any:
    """Describe a context of the last event."""
    return _filled(generated._event_set_get_context_info_v1, (set,), generated.EventSetGetContextInfo_v1(index=index))


def event_set_get_gpu_operational_event_context_legacy_xid_v1(set: int, index: int) -> Any:
    """Return the Xid of a context of the last event."""
    return _filled(
        generated._event_set_get_gpu_operational_event_context_legacy_xid_v1,
        (set,),
        generated.EventSetGetGpuOperationalEventContextLegacyXid_v1(index=index),
    )


def event_set_wait_v3(set: int, timeout_ms: int) -> Any:
    """Return the next event."""
    return _filled(generated._event_set_wait_v3, (set,), generated.EventSetWait_v3(timeout_ms=timeout_ms))


def vgpu_type_get_max_instances_per_gpu_instance(vgpu_type_id: int) -> Any:
    """Return how many vGPUs of the type fit."""
    return _filled(
        generated._vgpu_type_get_max_instances_per_gpu_instance,
        (),
        generated.VgpuTypeMaxInstance_v1(vgpu_type_id=vgpu_type_id),
    ).max_instance_per_gi


def system_event_set_create() -> Any:
    """Return a new set of system events."""
    return _filled(generated._system_event_set_create, (), generated.SystemEventSetCreateRequest_v1()).set


def device_set_nvlink_bw_mode_async_v1(device: int) -> Any:
    """Start a change of NVLink's bandwidth mode."""
    return _filled(generated._device_set_nvlink_bw_mode_async_v1, (device,), generated.NvlinkSetBwModeAsync_v1())


def device_get_handle_by_uuidv(type: int, uuid: bytes) -> Any:
    """Return the device with a UUID, which is text or 16 bytes as `type` says."""
    request = generated.UUID_v1(type=type)
    start = request._fields["value"].offset
    memoryview(request)[start : start + len(uuid)] = uuid
    return generated._device_get_handle_by_uuidv(request)


def device_read_write_prm_v1(device: int, in_data: bytes) -> Any:
    """Return the status and the data of an access to a register."""
    buffer = generated.PRMTLV_v1(data_size=len(in_data), in_data=in_data)
    generated._device_read_write_prm_v1(device, buffer)
    return buffer.status, bytes(buffer.out_data)


# Setters.


def device_set_hostname_v1(device: int, hostname: str) -> None:
    """Set the device's host name."""
    generated._device_set_hostname_v1(device, generated.Hostname_v1(value=hostname))


def device_set_dram_encryption_mode(device: int, dram_encryption: int) -> None:
    """Set the mode for the next start."""
    generated._device_set_dram_encryption_mode(
        device, generated.DramEncryptionInfo_v1(encryption_state=dram_encryption)
    )


def device_set_nvlink_device_low_power_threshold(device: int, threshold: int) -> None:
    """Set when NVLink saves power."""
    generated._device_set_nvlink_device_low_power_threshold(
        device, generated.NvLinkPowerThres(low_pwr_threshold=threshold)
    )


def device_set_power_management_limit_v2(device: int, power_scope: int, power_value_mw: int) -> None:
    """Set a limit in milliwatts."""
    generated._device_set_power_management_limit_v2(
        device, generated.PowerValue_v2(power_scope=power_scope, power_value_mw=power_value_mw)
    )


def device_set_rusd_settings_v1(device: int, poll_mask: int) -> None:
    """Choose what the driver polls."""
    generated._device_set_rusd_settings_v1(device, generated.RusdSettings_v1(poll_mask=poll_mask))


def device_set_vgpu_heterogeneous_mode(device: int, mode: int) -> None:
    """Allow or forbid vGPUs of several types."""
    generated._device_set_vgpu_heterogeneous_mode(device, generated.VgpuHeterogeneousMode_v1(mode=mode))


def gpu_instance_set_vgpu_heterogeneous_mode(gpu_instance: int, mode: int) -> None:
    """Allow or forbid vGPUs of several types."""
    generated._gpu_instance_set_vgpu_heterogeneous_mode(gpu_instance, generated.VgpuHeterogeneousMode_v1(mode=mode))


def system_event_set_free(event_set: int) -> None:
    """Free a set of system events."""
    generated._system_event_set_free(generated.SystemEventSetFreeRequest_v1(set=event_set))


def system_register_events(event_types: int, event_set: int) -> None:
    """Have a set record these types of event."""
    generated._system_register_events(generated.SystemRegisterEventRequest_v1(event_types=event_types, set=event_set))


def system_set_conf_compute_key_rotation_threshold_info(max_attacker_advantage: int) -> None:
    """Set the advantage at which keys are rotated."""
    generated._system_set_conf_compute_key_rotation_threshold_info(
        generated.ConfComputeSetKeyRotationThresholdInfo_v1(max_attacker_advantage=max_attacker_advantage)
    )


def device_set_temperature_threshold(device: int, threshold_type: int, temp: int) -> None:
    """Set a threshold in degrees."""
    generated._device_set_temperature_threshold(device, threshold_type, temp)


# Lists.


def device_get_cpu_affinity(device: int, cpu_set_size: int) -> Any:
    """Return that many words, with a bit for each processor."""
    return generated._device_get_cpu_affinity(device, cpu_set_size=cpu_set_size)


def device_get_cpu_affinity_within_scope(device: int, cpu_set_size: int, scope: int) -> Any:
    """Return that many words, with a bit for each processor."""
    return generated._device_get_cpu_affinity_within_scope(device, cpu_set_size=cpu_set_size, scope=scope)


def device_get_memory_affinity(device: int, node_set_size: int, scope: int) -> Any:
    """Return that many words, with a bit for each memory node."""
    return generated._device_get_memory_affinity(device, node_set_size=node_set_size, scope=scope)


def _field_values(values: Sequence[Any]) -> Any:
    """Each item is a field, or a field and its scope."""
    if isinstance(values, generated.FieldValue):
        return values
    array = generated.FieldValue(len(values))
    for item, value in zip(array, values, strict=True):
        item.field_id, item.scope_id = value if isinstance(value, tuple) else (value, 0)
    return array


def device_get_field_values(device: int, values: Sequence[Any]) -> Any:
    """Return an array of FieldValue. Each of `values` is a field, or a field and its scope."""
    array = _field_values(values)
    if len(array):
        generated._device_get_field_values(device, len(array), array)
    return array


def device_clear_field_values(device: int, values: Sequence[Any]) -> None:
    """Reset counters. Each of `values` is a field, or a field and its scope."""
    if len(array := _field_values(values)):
        generated._device_clear_field_values(device, len(array), array)


def device_read_prm_counters_v1(device: int, counters: Any) -> Any:
    """Fill in an array of PRMCounter_v1, and return it."""
    request = generated.PRMCounterList_v1(counters=counters, num_counters=len(counters))
    generated._device_read_prm_counters_v1(device, request)
    return counters


def device_get_processes_utilization_info(device: int, last_seen_time_stamp: int) -> Any:
    """Return each process's use of the device since then."""
    request = generated.ProcessesUtilizationInfo_v1(last_seen_time_stamp=last_seen_time_stamp)
    _listed(
        lambda: generated._device_get_processes_utilization_info(device, request),
        request,
        "process_samples_count",
        "proc_util_array",
        generated.ProcessUtilizationInfo_v1,
    )
    return request


def device_get_vgpu_processes_utilization_info(device: int, last_seen_time_stamp: int) -> Any:
    """Return each vGPU process's use of the device since then."""
    request = generated.VgpuProcessesUtilizationInfo_v1(last_seen_time_stamp=last_seen_time_stamp)
    _listed(
        lambda: generated._device_get_vgpu_processes_utilization_info(device, request),
        request,
        "vgpu_process_count",
        "vgpu_proc_util_array",
        generated.VgpuProcessUtilizationInfo_v1,
    )
    return request


def device_get_running_process_detail_list(device: int, mode: int) -> Any:
    """Return the processes of that mode."""
    request = generated.ProcessDetailList_v1(mode=mode)
    _listed(
        lambda: generated._device_get_running_process_detail_list(device, request),
        request,
        "num_proc_array_entries",
        "proc_array",
        generated.ProcessDetail_v1,
    )
    return request


def device_get_vgpu_type_creatable_placements(device: int, vgpu_type_id: int, mode: int) -> Any:
    """Return the type's creatable placements."""
    request = generated.VgpuPlacementList_v2(mode=mode)
    _listed(
        lambda: generated._device_get_vgpu_type_creatable_placements(device, vgpu_type_id, request),
        request,
        "count",
        "placement_ids",
        _words,
    )
    return request


def device_get_vgpu_type_supported_placements(device: int, vgpu_type_id: int, mode: int) -> Any:
    """Return the type's supported placements."""
    request = generated.VgpuPlacementList_v2(mode=mode)
    _listed(
        lambda: generated._device_get_vgpu_type_supported_placements(device, vgpu_type_id, request),
        request,
        "count",
        "placement_ids",
        _words,
    )
    return request


def gpu_instance_get_vgpu_type_creatable_placements(gpu_instance: int, vgpu_type_id: int) -> Any:
    """Return the type's creatable placements."""
    request = generated.VgpuCreatablePlacementInfo_v1(vgpu_type_id=vgpu_type_id)
    _listed(
        lambda: generated._gpu_instance_get_vgpu_type_creatable_placements(gpu_instance, request),
        request,
        "count",
        "placement_ids",
        _words,
    )
    return request


def event_set_get_context_data_v1(set: int, index: int) -> bytes:
    """Return the data of a context of the last event."""
    request = generated.EventSetGetContextData_v1(index=index)
    return bytes(
        _listed(lambda: generated._event_set_get_context_data_v1(set, request), request, "data_size", "data", bytearray)
    )


def system_event_set_wait(event_set: int, timeout_ms: int, buffer_size: int) -> Any:
    """Return up to `buffer_size` system events."""
    events = generated.SystemEventData_v1(buffer_size)
    request = generated.SystemEventSetWaitRequest_v1(
        set=event_set, timeoutms=timeout_ms, data=events, data_size=buffer_size
    )
    generated._system_event_set_wait(request)
    return events[: request.num_event]


def _metadata(function: Callable[..., Any], owner: int, kind: Any) -> Any:
    """Such a struct ends in data of varying length, which a call with no room tells."""
    size = memoryview(bytearray(4)).cast("I")
    with suppress(generated.InsufficientSizeError):
        function(owner, None, size)
    metadata = kind.from_bytes(bytes(max(size[0], kind._size)))
    size[0] = metadata.nbytes
    function(owner, metadata, size)
    return metadata


def device_get_vgpu_metadata(device: int) -> Any:
    """Return the device's metadata for vGPUs."""
    return _metadata(generated._device_get_vgpu_metadata, device, generated.VgpuPgpuMetadata)


def vgpu_instance_get_metadata(vgpu_instance: int) -> Any:
    """Return the vGPU's metadata."""
    return _metadata(generated._vgpu_instance_get_metadata, vgpu_instance, generated.VgpuMetadata)
