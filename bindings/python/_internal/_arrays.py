"""What the compiled runtime asks about the objects that stand for memory. arrays.cpp reads them."""

from __future__ import annotations

import sys

from ._elements import BOOLEAN, FLOATING, OPAQUE, SIGNED, UNSIGNED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from ._structs import Field, Struct

# `Form` in arrays.h.
OTHER, ADDRESS, NARROW_INTEGER, NUMBER, CTYPES_POINTER, CTYPES_REFERENCE, MASKED, EXCHANGE, TORCH, CUPY = range(10)
_ADDRESS_SIZE = 8
_BYTE = (OPAQUE, 1)
# DLPack's numbers for CUDA's device and managed memory.
_DEVICES_WITH_STREAMS = (2, 13)


def derives(kind: type, module: str, name: str) -> bool:
    """A module that is not imported has no objects yet, so none is imported here."""
    base = getattr(sys.modules.get(module), name, None)
    return isinstance(base, type) and issubclass(kind, base)


def _ctypes_element(kind: Any) -> tuple[int, int]:
    import ctypes

    code = getattr(kind, "_type_", None)
    for element, codes in ((BOOLEAN, "?"), (SIGNED, "bhilq"), (UNSIGNED, "BHILQP"), (FLOATING, "fdg")):
        if isinstance(code, str) and code in codes:
            return element, ctypes.sizeof(kind)
    return _BYTE


def _form_of(kind: Any, *, is_integer_like: bool) -> int:
    if derives(kind, "numpy", "integer"):
        return ADDRESS if sys.modules["numpy"].dtype(kind).itemsize == _ADDRESS_SIZE else NARROW_INTEGER
    if is_integer_like:
        return ADDRESS
    if derives(kind, "numpy.ma", "MaskedArray"):
        return MASKED
    if derives(kind, "numpy", "number") or derives(kind, "numpy", "bool_"):
        return NUMBER
    if derives(kind, "_ctypes", "_SimpleCData"):
        # `py_object` is neither.
        return {"P": CTYPES_POINTER, "z": CTYPES_POINTER, "Z": CTYPES_POINTER, "O": OTHER}.get(kind._type_, NUMBER)
    if derives(kind, "_ctypes", "_Pointer") or derives(kind, "_ctypes", "CFuncPtr"):
        return CTYPES_POINTER
    if kind.__name__ == "CArgObject" and kind.__module__ in ("_ctypes", "builtins"):
        return CTYPES_REFERENCE
    if hasattr(kind, "__dlpack_c_exchange_api__"):
        return TORCH if derives(kind, "torch", "Tensor") else EXCHANGE
    return CUPY if derives(kind, "cupy", "ndarray") else OTHER


def classify(kind: Any, is_integer_like: int) -> tuple[int, object, tuple[int, int]]:
    """Return the form of a type's objects, its DLPack exchange table or None, and what a ctypes pointer points to."""
    pointee = _ctypes_element(getattr(kind, "_type_", None)) if derives(kind, "_ctypes", "_Pointer") else _BYTE
    exchange = getattr(kind, "__dlpack_c_exchange_api__", None)
    return _form_of(kind, is_integer_like=bool(is_integer_like)), exchange, pointee


def address_of_reference(reference: Any) -> int:
    import ctypes

    return ctypes.cast(reference, ctypes.c_void_p).value or 0


def is_receiver(pointer: Any) -> bool:
    """Whether a ctypes pointer, given where the function writes a pointer, is the variable to be set.

    A null one is, for it points to nothing that could be set. It stays so for later calls, when it has a value.
    """
    if not pointer:
        pointer._orchestrate_receives = True
    return hasattr(pointer, "_orchestrate_receives")


def _capsule_of(array: Any) -> object:
    """The newer a producer is, the more of these options it knows."""
    on_device = hasattr(array, "__dlpack_device__") and array.__dlpack_device__()[0] in _DEVICES_WITH_STREAMS
    # -1 asks the producer not to synchronise.
    unsynchronised = {"stream": -1} if on_device else {}
    for options in ({**unsynchronised, "max_version": (1, 1), "copy": False}, unsynchronised):
        try:
            return array.__dlpack__(**options)
        except TypeError:
            continue
    return array.__dlpack__()


def is_jax_array(array: object) -> bool:
    return derives(type(array), "jax", "Array")


def export_dlpack(array: Any) -> tuple[object, bool]:
    """Return a capsule for the array's own memory, and whether that is read-only whatever the capsule says."""
    if is_jax_array(array):
        # JAX would take -1 for a stream's handle. With no stream, it waits for this array's values alone.
        return array.__dlpack__(), True
    return _capsule_of(array), False


def as_dict(interface: Mapping[str, Any]) -> dict[str, Any]:
    return dict(interface)


def refuse_objects(array: Any, buffer_format: str | None) -> None:
    """Raise if a buffer holds references to Python objects."""
    # The names of a struct's fields stand between colons.
    codes = "".join((buffer_format or "").split(":")[::2])
    if "O" in codes or getattr(getattr(array, "dtype", None), "hasobject", False):
        raise TypeError("the array holds Python objects, which C cannot read; give it a numeric dtype")


def _is_leading(field: Field) -> bool:
    """Reading a string field would follow its pointer, so only those that hold structs are read."""
    return field.offset == 0 and getattr(field, "scalar", None) == "record"


def leading_struct(kind: type[Struct], given: Struct) -> Struct:
    """Return `given` if it is a `kind`, from any module, or else its first member that is one, at any depth."""
    from ._structs import Struct

    pending = [given]
    for value in pending:
        if (value._c_name, value._size) == (kind._c_name, kind._size):
            return value
        if len(value) > 0:
            # A union has several first members.
            members = (getattr(value[0], name) for name, field in value._fields.items() if _is_leading(field))
            pending.extend(member for member in members if isinstance(member, Struct))
    raise TypeError(f"expected {kind.__name__}, not {type(given).__name__}")
