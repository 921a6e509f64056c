"""What streams.cpp asks about the current stream and the device of an array."""

from __future__ import annotations

import ctypes
import functools
import sys

from ._arrays import derives, is_jax_array
from ._places import driver_if_any

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# From the driver's ABI.
_POINTER_DEVICE_ORDINAL = 9
# The other name of the default stream.
_LEGACY_STREAM = 1


def _device_of(array: Any, address: int) -> int:
    if hasattr(array, "__dlpack_device__"):
        return int(array.__dlpack_device__()[1])
    device = ctypes.c_int(-1)
    if driver := driver_if_any():
        driver.cuPointerGetAttribute(ctypes.byref(device), _POINTER_DEVICE_ORDINAL, ctypes.c_uint64(address))
    return device.value


def _stream_of(array: Any, device: int) -> int | None:
    if derives(type(array), "cupy", "ndarray"):
        return int(sys.modules["cupy"].cuda.get_current_stream(device).ptr)
    if derives(type(array), "torch", "Tensor"):
        return int(sys.modules["torch"].cuda.current_stream(device).cuda_stream)
    if is_jax_array(array):
        # JAX keeps its streams to itself, so its values must be there before any other stream reads them.
        if not array.is_ready():
            array.block_until_ready()
        return None
    stream: int | None = getattr(array, "__cuda_array_interface__", {}).get("stream")
    return stream


def workplace_of(array: Any, address: int) -> tuple[int, int | None]:
    """Return a device array's device or -1, and the stream that its owner would use next, if it tells one."""
    device = _device_of(array, address)
    stream = _stream_of(array, device)
    return device, 0 if stream == _LEGACY_STREAM else stream


def _current_streams() -> dict[str, int]:
    """Of the frameworks that are in use. None is started for this."""
    streams = {}
    if (torch := sys.modules.get("torch")) and torch.cuda.is_initialized():
        streams["torch"] = torch.cuda.current_stream().cuda_stream
    if (cupy := sys.modules.get("cupy")) and driver_if_any():
        streams["CuPy"] = cupy.cuda.get_current_stream().ptr
    return streams


def require_default_streams() -> None:
    """For a call whose arguments tell no stream. The default one is right only while no framework is on another."""
    for framework, stream in _current_streams().items():
        if stream not in (0, _LEGACY_STREAM):
            raise ValueError(
                f"no array among the arguments tells a stream, and {framework}'s current one is not the default; "
                "pass the stream to use"
            )


def _driver() -> Any:
    """The functions below are called only where there is one."""
    return driver_if_any()


def _check(status: int, device: int) -> None:
    if status:
        raise RuntimeError(f"cannot make device {device} current: the driver's status is {status}")


def current_device_getter() -> int:
    return ctypes.cast(_driver().cuCtxGetDevice, ctypes.c_void_p).value or 0


@functools.cache
def _primary_context(ordinal: int) -> ctypes.c_void_p:
    """The context that the CUDA runtime, and so every framework, uses for a device."""
    device, context = ctypes.c_int(), ctypes.c_void_p()
    _check(_driver().cuDeviceGet(ctypes.byref(device), ordinal), ordinal)
    _check(_driver().cuDevicePrimaryCtxRetain(ctypes.byref(context), device), ordinal)
    return context


def enter_device(device: int) -> None:
    _check(_driver().cuCtxPushCurrent_v2(_primary_context(device)), device)


def leave_device() -> None:
    _driver().cuCtxPopCurrent_v2(ctypes.byref(ctypes.c_void_p()))
