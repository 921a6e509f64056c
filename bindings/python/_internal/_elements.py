"""The element types of arrays: their names in messages, and the numbers that the compiled runtime leaves to Python."""

from __future__ import annotations

import struct

# `ElementKind` in tables.h.
OPAQUE, BOOLEAN, SIGNED, UNSIGNED, FLOATING, BRAIN_FLOATING, COMPLEX = range(7)
_NAMES = {SIGNED: "int", UNSIGNED: "uint", FLOATING: "float", BRAIN_FLOATING: "bfloat", COMPLEX: "complex"}
_REAL_FORMATS = {2: "e", 4: "f", 8: "d"}


def _name(kind: int, size: int, is_swapped: int) -> str:
    if kind == OPAQUE:
        return f"items of {size} bytes"
    name = "bool" if kind == BOOLEAN else f"{_NAMES[kind]}{8 * size}"
    return f"byte-swapped {name}" if is_swapped else name


def describe_difference(given: tuple[int, int, int], wanted: tuple[int, int, int]) -> str:
    """Each element is its kind, its size and whether it is byte-swapped."""
    return (
        f"the memory holds {_name(*given)}, but the function takes {_name(*wanted)}; "
        "convert it, or view it as that type if its bits are what you mean"
    )


def _real_format(kind: int, size: int) -> str:
    parts = 2 if kind == COMPLEX else 1
    if size // parts not in _REAL_FORMATS:
        raise TypeError(f"a Python number cannot stand for {_name(kind, size, 0)}; pass memory that holds one")
    return _REAL_FORMATS[size // parts] * parts


def pack_number(number: complex, kind: int, size: int) -> bytes:
    if kind != BRAIN_FLOATING:
        return struct.pack(_real_format(kind, size), *([number.real, number.imag] if kind == COMPLEX else [number]))
    # bfloat16 is the upper half of a float, rounded to the nearest and to even.
    bits = int.from_bytes(struct.pack("<f", number), "little")
    return ((bits + 0x7FFF + (bits >> 16 & 1)) >> 16 & 0xFFFF).to_bytes(2, "little")


def unpack_number(data: bytes, kind: int) -> complex:
    if kind in (BOOLEAN, SIGNED, UNSIGNED):
        number = int.from_bytes(data, "little", signed=kind == SIGNED)
        return bool(number) if kind == BOOLEAN else number
    if kind == BRAIN_FLOATING:
        return float(struct.unpack("<f", bytes(2) + data)[0])
    parts = struct.unpack(_real_format(kind, len(data)), data)
    return complex(*parts) if kind == COMPLEX else float(parts[0])
