"""Conversions that lean on other parts of Python: device arrays, NumPy and ctypes."""

from __future__ import annotations

import math

from ._scalars import FORMATS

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
    import numpy as np

    flat = np.frombuffer(bytearray(data or b""), list(FORMATS)[scalar])
    return flat if row_size == flat.itemsize else flat.reshape(-1, row_size // flat.itemsize)


class _Closure:
    """A C function that calls a Python callable. `int()` gives its address."""

    def __init__(self, function: Any, result: str, parameters: list[str], once: bool) -> None:
        import ctypes

        self.function = function

        def c_type(name: str) -> Any:
            special = {
                "none": None,
                "intp": ctypes.c_size_t,
                "string": ctypes.c_char_p,
                "float32": ctypes.c_float,
                "float64": ctypes.c_double,
            }
            return special[name] if name in special else getattr(ctypes, f"c_{name}")

        def call(*values: Any) -> Any:
            target = self.function
            if once:
                self.function = None
            return target(*(v.decode("utf-8", "surrogateescape") if isinstance(v, bytes) else v for v in values)) or 0

        if isinstance(function, ctypes._CFuncPtr):  # type: ignore[attr-defined]
            self.pointer = function
        else:
            self.pointer = ctypes.CFUNCTYPE(c_type("intp" if result == "string" else result), *map(c_type, parameters))(
                call
            )
        self.address = ctypes.cast(self.pointer, ctypes.c_void_p).value or 0

    def __int__(self) -> int:
        return self.address


_permanent: dict[tuple[object, str], _Closure] = {}
_single_use: list[_Closure] = []


def callback(function: Any, description: str) -> _Closure:
    """Wrap a callable. The description is the lifetime, the result's type and the parameters'."""
    if not callable(function):
        raise TypeError(f"expected a callable, an address or None, not {type(function).__name__}")
    lifetime, result, *parameters = description.split()
    # Equal callables, such as one bound method taken twice, share a closure.
    try:
        key: tuple[object, str] = (function, description)
        hash(key)
    except TypeError:
        key = (id(function), description)
    if key in _permanent:
        return _permanent[key]
    closure = _Closure(function, result, parameters, lifetime == "once")
    if lifetime == "forever":
        return _permanent.setdefault(key, closure)
    if lifetime == "once":
        # The call lets go of the callable. The closure stays: nothing tells when C has left it.
        _single_use.append(closure)
    return closure
