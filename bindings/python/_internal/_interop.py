"""Conversions that lean on other parts of Python: NumPy and ctypes."""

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


def _ctypes_type(scalar: str) -> Any:
    import ctypes

    special = {
        "none": None,
        "intp": ctypes.c_size_t,
        "string": ctypes.c_char_p,
        "float32": ctypes.c_float,
        "float64": ctypes.c_double,
    }
    if scalar in special:
        return special[scalar]
    return getattr(ctypes, f"c_{scalar}")


class _Closure:
    """A C function that calls a Python callable. `int()` gives its address."""

    def __init__(self, function: Any, result: str, parameters: list[str], *, once: bool) -> None:
        import ctypes

        self.function = function

        def call(*values: Any) -> Any:
            target = self.function
            if once:
                self.function = None
            decoded = (v.decode("utf-8", "surrogateescape") if isinstance(v, bytes) else v for v in values)
            # ctypes takes no None for a number.
            return target(*decoded) or 0

        if isinstance(function, ctypes._CFuncPtr):  # type: ignore[attr-defined]
            self.pointer = function
        else:
            if result == "string":
                result = "intp"  # nothing would keep a returned string alive, so the callable returns an address
            prototype = ctypes.CFUNCTYPE(_ctypes_type(result), *map(_ctypes_type, parameters))
            self.pointer = prototype(call)
        self.address = ctypes.cast(self.pointer, ctypes.c_void_p).value or 0

    def __int__(self) -> int:
        return self.address


# C may call these after the call that it got them in, so they are never freed.
_permanent: dict[tuple[object, str], _Closure] = {}
_single_use: list[_Closure] = []


def callback(function: Any, description: str) -> _Closure:
    """Wrap a callable.

    The description is words: the lifetime, the result's scalar, and each parameter's, as in "call int32 string intp".
    With the lifetime "call", the closure lasts only while the caller holds it; the others are "once" and "forever".
    """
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
    closure = _Closure(function, result, parameters, once=lifetime == "once")
    if lifetime == "forever":
        return _permanent.setdefault(key, closure)
    if lifetime == "once":
        # The call lets go of the callable. The closure stays: nothing tells when C has left it.
        _single_use.append(closure)
    return closure
