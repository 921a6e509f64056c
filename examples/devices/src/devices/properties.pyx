from devices cimport host
from devices.bindings cimport cyruntime


def struct_size() -> int:
    return sizeof(cyruntime.cudaDeviceProp)


def runtime_major() -> int:
    cdef int version = 0
    with nogil:
        cyruntime.cudaRuntimeGetVersion(&version)
    return version // 1000


def clock_rate(int device) -> int:
    """Return the device's clock in kHz, or 0 if there is no such device."""
    cdef int rate = 0
    # CUDA 13 dropped the field.
    IF ORCHESTRATE_CUDA_MAJOR < 13:
        cdef cyruntime.cudaDeviceProp properties
        if cyruntime.cudaGetDeviceProperties(&properties, device) == cyruntime.cudaSuccess:
            rate = properties.clockRate
    ELSE:
        cyruntime.cudaDeviceGetAttribute(&rate, cyruntime.cudaDevAttrClockRate, device)
    return rate


def structs_per_page() -> int:
    return host.page_size() // struct_size()
