"""Makes the classes of a module in the classic style, and reads kernel arguments that come with their types."""

from __future__ import annotations

import struct

from . import utils
from ._classic_enums import Enum, EnumClass
from ._definitions import Factory
from ._scalars import CODES, FORMATS, SIZES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from ._fields import Kinds
    from ._structs import Struct


# The base of every handle class. One written here would have the garbage collector track each handle.
Handle = utils._Handle
_HANDLE_HELP = (
    "A value of one C typedef. `int()` gives it, and `getPtr()` its address. With `_ptr` it views the value there."
)


def _show_handle(handle: Any) -> str:
    return f"<{type(handle).__name__} {hex(handle) if handle._scalar == CODES['intp'] else int(handle)}>"


def _reduce_handle(handle: Handle) -> tuple[Any, ...]:
    return type(handle), (int(handle),)


def _cuda_stream(stream: Handle) -> tuple[int, int]:
    return 0, int(stream)


class ClassicFactory(Factory):
    def _enum_class(self, members: dict[str, int], flags: bool) -> type:
        return EnumClass(self.name, (Enum,), {**members, "__module__": self.module.__name__})

    def handle(self, scalar: str, c_type: str) -> type:
        namespace: dict[str, Any] = {"__cuda_stream__": _cuda_stream} if c_type == "CUstream_st" else {}
        namespace.update(
            __doc__=_HANDLE_HELP,
            __module__=self.module.__name__,
            __name__=self.name,
            __qualname__=self.name,
            __repr__=_show_handle,
            __reduce__=_reduce_handle,
            _scalar=CODES[scalar],
            _size=SIZES[scalar],
            _c_type=c_type,  # classes that have the same here are of one C type
        )
        made: Any = utils._HandleClass._make()
        for name, value in namespace.items():
            setattr(made, name, value)
        # The runtime makes a handle where it would look an enum's member up.
        made._from_c = made
        return made  # type: ignore[no-any-return]

    def sizeof(self) -> Callable[[Any], int]:
        def sizeof(objType: Any) -> int:
            """Return the bytes in a value of a struct or handle class."""
            if not isinstance(objType, type) or not issubclass(objType, utils._Handle | utils._Block):
                raise TypeError(f"expected a struct or handle class, not {objType!r}")
            return int(objType._size)  # type: ignore[union-attr]

        return self._exported(sizeof)

    def _struct_parts(self) -> tuple[type[Struct], Kinds]:
        from ._classic_structs import KINDS, ClassicStruct

        return ClassicStruct, KINDS


def _scalar_name(ctype: Any) -> str:
    import ctypes

    letter = getattr(ctype, "_type_", None)
    if not isinstance(letter, str) or letter not in "?cubBhHiIlLqQfdP":
        return "none"
    if letter in "?P":
        return "bool" if letter == "?" else "intp"
    kind = "float" if letter in "fd" else "int" if letter in "bhilq" else "uint"
    return f"{kind}{8 * ctypes.sizeof(ctype)}"


def scalar_of_ctype(ctype: Any) -> int:
    """The compiled runtime calls this, and keeps the result."""
    return CODES[_scalar_name(ctype)]


def _number_in(value: Any, ctype: Any, scalar: str) -> Any:
    if isinstance(value, ctype):
        value = value.value
    if ctype._type_ in "cu" and isinstance(value, str | bytes):
        return ord(value)
    if scalar == "intp":
        return value.getPtr() if hasattr(value, "getPtr") else utils._handle(value)
    # As in C, -1 will do for an unsigned type.
    bits = 8 * SIZES[scalar]
    is_negative = scalar.startswith("uint") and hasattr(value, "__index__") and -(2 ** (bits - 1)) <= value < 0
    return int(value) + 2**bits if is_negative else value


def typed_argument(value: Any, ctype: Any) -> tuple[object, int]:
    """Return the argument as it would be given with no type, and 0; or else the address of its bytes, second."""
    if ctype is None:
        is_foreign = hasattr(value, "getPtr") and not isinstance(value, utils._Block)
        if is_foreign and not value.getPtr():
            raise ValueError(f"getPtr() of {value!r} is a null pointer")
        return value, value.getPtr() if is_foreign else 0
    scalar = _scalar_name(ctype)
    if scalar == "none":
        raise TypeError(f"expected a ctypes number, c_void_p, or None for a struct or a handle, not {ctype!r}")
    number = _number_in(value, ctype, scalar)
    try:
        return struct.pack("=" + FORMATS[scalar], number), 0
    except struct.error:
        kind = OverflowError if hasattr(number, "__index__") else TypeError
        raise kind(f"{value!r} is no value of {ctype.__name__}") from None
