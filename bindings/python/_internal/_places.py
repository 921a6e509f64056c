"""Which side can reach some memory. Pinned and managed memory serve both, and only the driver knows them."""

from __future__ import annotations

import ctypes
import functools
import sys

# From the driver's ABI.
_SUCCESS, _INVALID_VALUE = 0, 1
_POINTER_DEVICE_ADDRESS, _POINTER_HOST_ADDRESS = 3, 4
_DEVICE_READS_PAGEABLE_MEMORY = 88


@functools.cache
def driver_if_any() -> ctypes.CDLL | None:
    """Return None without a driver. A stand-in counts as none."""
    try:
        driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return None
    return None if hasattr(driver, "orchestrate_stand_in_functions") else driver


def has_driver() -> bool:
    return driver_if_any() is not None


def _ask_of_pointer(driver: ctypes.CDLL, attribute: int, address: int) -> tuple[int, bool]:
    """Return the driver's status, and whether the other side knows the memory by the same address."""
    answer = ctypes.c_uint64()
    status = driver.cuPointerGetAttribute(ctypes.byref(answer), attribute, ctypes.c_uint64(address))
    return status, status == _SUCCESS and answer.value == address


def _device_reads_any_memory(driver: ctypes.CDLL) -> bool:
    device, answer = ctypes.c_int(), ctypes.c_int()
    driver.cuCtxGetDevice(ctypes.byref(device))  # with no context it stays the first
    driver.cuDeviceGetAttribute(ctypes.byref(answer), _DEVICE_READS_PAGEABLE_MEMORY, device)
    return bool(answer.value)


def check_device_reaches(address: int, by_pointer_mode: int) -> None:
    driver = driver_if_any()
    if driver and (_ask_of_pointer(driver, _POINTER_DEVICE_ADDRESS, address)[1] or _device_reads_any_memory(driver)):
        return
    reason = ", since the handle is in device pointer mode" if by_pointer_mode else ""
    raise TypeError(f"expected device memory{reason}, not a host array; copy it to the device, or pin it")


def check_host_reaches(address: int, by_pointer_mode: int) -> None:
    driver = driver_if_any()
    if driver and _ask_of_pointer(driver, _POINTER_HOST_ADDRESS, address)[1]:
        return
    reason = ", since the handle is in host pointer mode" if by_pointer_mode else ""
    raise TypeError(f"expected host memory{reason}, not a device array")


def check_kernel_argument(address: int) -> None:
    """No recipe says where a kernel's arrays are, so only the driver's own word refuses one."""
    driver = driver_if_any()
    if driver and _ask_of_pointer(driver, _POINTER_DEVICE_ADDRESS, address)[0] == _INVALID_VALUE:
        check_device_reaches(address, by_pointer_mode=False)


def is_in_heap(address: int) -> bool:
    """Only a Python that is not position-independent has memory below 4 GB, and there it is the heap."""
    with open("/proc/self/maps") as mappings:
        heaps = [line.split()[0].split("-") for line in mappings if line.endswith("[heap]\n")]
    return any(int(start, 16) <= int(address) < int(end, 16) for start, end in heaps)
