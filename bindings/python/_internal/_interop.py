"""Conversions that lean on other parts of Python: device arrays and NumPy."""

from __future__ import annotations

import math

from ._scalars import NAMES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def describe_device_array(interface: dict[str, Any]) -> tuple[int, int, bool]:
    """Return the address, the bytes reachable from it, and whether they are read-only."""
    address, readonly = interface["data"]
    shape, strides = interface["shape"], interface.get("strides")
    item_size = int(interface["typestr"][2:])
    size = math.prod(shape) * item_size
    if strides and size:
        size = item_size + sum((length - 1) * max(stride, 0) for length, stride in zip(shape, strides, strict=True))
    return address or 0, size, readonly


def copy_table(data: bytes | None, scalar: int, row_size: int) -> Any:
    """Return a library's table as a NumPy array, with two dimensions if a row has several numbers."""
    import numpy as np

    flat = np.frombuffer(bytearray(data or b""), NAMES[scalar])
    if row_size == flat.itemsize:
        return flat
    return flat.reshape(-1, row_size // flat.itemsize)
