"""Launches the package's own kernel through the driver."""

import ctypes
import functools
from pathlib import Path

from .bindings import built_file, driver

THREADS = 256


@functools.cache
def _kernel() -> int:
    """A library's kernel serves every context, so it is loaded once."""
    driver.init(0)
    code = Path(built_file("everywhere/scale.fatbin")).read_bytes()
    return driver.library_get_kernel(driver.library_load_data(code, [], [], 0, [], [], 0), "scale")


def scale(values: object, count: int, factor: float, stream: int | None = None) -> None:
    """Multiply `count` floats on the device, in the current context. `values` is an array or an address."""
    blocks = (count + THREADS - 1) // THREADS
    arguments = (values, ctypes.c_int(count), ctypes.c_float(factor))
    driver.launch_kernel(driver.kernel_get_function(_kernel()), blocks, 1, 1, THREADS, 1, 1, 0, stream, arguments, None)
