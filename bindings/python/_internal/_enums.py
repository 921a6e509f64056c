"""Makes the enums of the Pythonic styles, which are the standard library's `IntEnum` and `IntFlag`."""

from __future__ import annotations

import enum
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# `_filled_in` writes private attributes of `enum`, which changed during 3.11. The tests compare it with the library.
_KNOWS_LAYOUT = sys.version_info < (3, 14) and "_singles_mask_" in vars(enum.IntFlag)
# The library gives a member with one of these names a descriptor, or refuses it.
_SPECIAL_NAMES = {"mro"}.union(*map(vars, enum.IntEnum.__mro__))
# By base: the attributes of a class with no members.
_empty_classes: dict[type, dict[str, Any]] = {}


def _empty_namespace(base: Any) -> dict[str, Any]:
    if base not in _empty_classes:
        _empty_classes[base] = dict(vars(base("Empty", {})))
    return {key: value.copy() if type(value) in (list, dict) else value for key, value in _empty_classes[base].items()}


def _masks(values: list[int]) -> dict[str, int]:
    every_bit = 0
    for value in values:
        every_bit |= value
    single_bits = sum({value for value in values if value.bit_count() == 1})
    return {"_flag_mask_": every_bit, "_singles_mask_": single_bits, "_all_bits_": 2 ** every_bit.bit_length() - 1}


def _filled_in(base: Any, name: str, module: str, members: dict[str, int]) -> Any:
    """Return the class that `base(name, members)` would, in a fraction of the time."""
    is_flags = base is enum.IntFlag
    namespace = _empty_namespace(base)
    namespace.update(_masks(list(members.values())) if is_flags else {}, __module__=module)
    by_name, by_value, listed = namespace["_member_map_"], namespace["_value2member_map_"], namespace["_member_names_"]
    made: Any = type.__new__(enum.EnumType, name, (base,), namespace)
    type.__setattr__(made, "__new__", namespace["__new__"])  # which that has wrapped as a static method
    new_member, set_attribute = int.__new__, type.__setattr__
    for key, value in members.items():
        if (member := by_value.get(value)) is None:
            member = by_value[value] = new_member(made, value)
            member.__dict__ = {"_value_": value, "_name_": key, "__objclass__": made, "_sort_order_": len(listed)}
            if not is_flags or value.bit_count() == 1:
                listed.append(key)
        by_name[key] = member
        set_attribute(made, key, member)
    namespace.get("_hashable_values_", []).extend(by_value)
    return made


def _are_usual_flags(members: dict[str, int]) -> bool:
    single_bits = [value for value in members.values() if value.bit_count() == 1]
    return min(members.values(), default=0) >= 0 and single_bits == sorted(single_bits)


def make_enum(name: str, module: str, members: dict[str, int], *, is_flags: bool) -> Any:
    base: Any = enum.IntFlag if is_flags else enum.IntEnum
    has_plain_names = _SPECIAL_NAMES.isdisjoint(members) and " _" not in " " + " ".join(members)
    if _KNOWS_LAYOUT and has_plain_names and (not is_flags or _are_usual_flags(members)):
        return _filled_in(base, name, module, members)
    return base(name, members, module=module)
