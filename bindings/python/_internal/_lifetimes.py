"""Holds the memory that a library uses after a call has returned."""

from __future__ import annotations

import contextlib
import os
import struct

from . import utils
from ._scalars import FORMATS, NAMES, SIZES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# By the library, the function that ends the use, and the handle; then by the identity of each object.
_held: dict[tuple[int, int, int], dict[int, tuple[object, object]]] = {}
_texts: dict[bytes, bytes] = {}


def _pinned(value: Any) -> object:
    """Return something that keeps the memory of an object, or of its items, from being freed or resized."""
    if isinstance(value, tuple | list):
        return [_pinned(item) for item in value]
    with contextlib.suppress(TypeError, ValueError, BufferError):
        return memoryview(value)
    return value


def retain(library: int, handle: int, entries: list[tuple[int, object]]) -> None:
    """Each entry is the number of the function that ends the use, or 0 if none does, and an object."""
    for ending_function, value in entries:
        if value is not None and not isinstance(value, int):
            key = (library, ending_function, handle if ending_function else 0)
            _held.setdefault(key, {})[id(value)] = (value, _pinned(value))


def release(library: int, ending_function: int, handle: int) -> None:
    _held.pop((library, ending_function, handle), None)


def lasting_text(text: Any) -> object:
    """Return the text as bytes that are never freed, once for each distinct text. A ctypes pointer stays as it is."""
    if not isinstance(text, str | bytes | os.PathLike):
        return text
    plain = os.fspath(text)
    data = plain.encode("utf-8", "surrogateescape") if isinstance(plain, str) else bytes(plain)
    return _texts.setdefault(data, data)


class Late:
    """An integer or a handle that the library writes after the call has returned. Each use reads it anew."""

    def __init__(self, address: int, scalar: int, owner: object) -> None:
        name = NAMES[scalar]
        self._format = FORMATS[name]
        self._memory = utils._view(utils._Block, address, SIZES[name], 1, True)
        self._owner = owner

    def __index__(self) -> int:
        return int(struct.unpack(self._format, self._memory)[0])

    __int__ = __index__

    def __bool__(self) -> bool:
        return int(self) != 0

    def __eq__(self, other: object) -> bool:
        return int(self) == other

    # Its value changes.
    __hash__ = None  # type: ignore[assignment]

    def __repr__(self) -> str:
        return f"Late({int(self)})"
