"""What the classic supplements share: the results that no rule of a recipe can describe."""

from __future__ import annotations

import ctypes
import struct

from ._definitions import attribute_type
from ._scalars import CODES, FORMATS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

_FORMAT_OF_CODE = {code: FORMATS[name] for name, code in CODES.items()}
# It absorbs a library that writes a wider value than the recipe states.
_LEAST_ROOM = 256


def _value(keys: Any, key: int, memory: bytearray, size: int) -> Any:
    code, kind, unit, is_list = attribute_type(keys, key)
    if code == CODES["record"]:
        return kind.from_bytes(memory[:unit])  # type: ignore[union-attr]
    values = struct.unpack_from(f"{size // unit if is_list else 1}{_FORMAT_OF_CODE[code]}", memory)
    return list(values) if is_list else kind(values[0]) if kind else values[0]


def read_attributes(
    keys: Any, wanted: Sequence[int], sizes: Sequence[int], call: Callable[[list[bytearray]], Any]
) -> tuple[Any, Any]:
    """Return the status of `call`, which is given memory for each attribute, and their values."""
    for key in wanted:
        attribute_type(keys, key)  # refuses one whose size is not known
    buffers = [bytearray(max(_LEAST_ROOM, size)) for size in sizes]
    (status,) = call(buffers)
    if status:
        return status, None
    return status, [_value(keys, *each) for each in zip(wanted, buffers, sizes, strict=False)]


def _list_at(address: int, kind: Any, length: int) -> list[Any]:
    """Copy the structs or handles of an array that the library owns."""
    if not address:
        return []
    places = range(address, address + length * kind._size, kind._size)
    if hasattr(kind, "from_bytes"):
        return [kind.from_bytes(ctypes.string_at(place, kind._size)) for place in places]
    return [kind(kind(_ptr=place)) for place in places]


def with_lists(answer: tuple[Any, ...], node: Any, edge: Any) -> tuple[Any, ...]:
    """Turn the addresses in a stream's capture info into lists. They lie between the graph and the count."""
    if answer[0]:
        return answer
    lists = (_list_at(address, kind, answer[-1]) for address, kind in zip(answer[4:-1], (node, edge), strict=False))
    return *answer[:4], *lists, answer[-1]


def with_iterator(dump_logs: Callable[..., Any], iterator: Any, *others: Any) -> tuple[Any, ...]:
    """Call a function that moves an iterator on, and put the iterator after the status."""
    status, *outputs = dump_logs(iterator, *others)
    return status, None if status else iterator, *outputs
