"""Conversions that need NumPy."""

from __future__ import annotations

from ._scalars import NAMES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def copy_table(data: bytes | None, scalar: int, row_size: int) -> Any:
    """Return a library's table as a NumPy array, with two dimensions if a row has several numbers."""
    import numpy as np

    flat = np.frombuffer(bytearray(data or b""), NAMES[scalar])
    if row_size == flat.itemsize:
        return flat
    return flat.reshape(-1, row_size // flat.itemsize)
