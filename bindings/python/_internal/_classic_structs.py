"""The structs of the classic style, whose arrays read as lists and whose text reads as bytes."""

from __future__ import annotations

from . import _fields
from ._scalars import FORMATS
from ._structs import Field, Struct, address_at, target_at
from ._targets import Target

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, SupportsIndex


class ClassicStruct(Struct):
    """One C struct. With an address, it views the struct that is there."""

    __slots__ = ()

    if TYPE_CHECKING:

        def __init__(self, _ptr: SupportsIndex = 0) -> None: ...

    else:
        __init__, __eq__, __hash__ = object.__init__, object.__eq__, object.__hash__

    def getPtr(self) -> int:
        """Return the struct's address."""
        return self._address

    def __repr__(self) -> str:
        lines = []
        for name, field in self._fields.items():
            if name.startswith("reserved"):
                continue
            if isinstance(field, _fields._Record):
                lines += [f"{name} :", *(f"    {line}" for line in field.show(self).splitlines())]
            else:
                lines.append(f"{name} : {field.show(self)}")
        return "\n".join(lines)


def _as_list(field: _fields._Typed, items: Any) -> list[Any]:
    """`items` is an array of structs, or a memoryview of numbers."""
    if field.scalar == "record":
        return list(items)
    if not field.class_name or items.ndim > 1:
        return list(items.tolist())
    forms = field.value_class._from_c
    return list(map(forms if forms is field.value_class else forms.__getitem__, items.tolist()))


class _Array(_fields._Array):
    def get(self, owner: Struct) -> Any:
        return _as_list(self, super().get(owner))


class _Text(_fields._Text):
    def get(self, owner: Struct) -> Any:
        return bytes(self.memory(owner)).partition(b"\0")[0]

    def set(self, owner: Struct, value: Any) -> None:
        if isinstance(value, str):
            super().set(owner, value)
        else:
            self.store(owner, bytes(value if isinstance(value, list | tuple) else memoryview(value)))


class _String(_fields._String):
    def descriptor(self) -> object:
        as_text: Any = super().descriptor()

        def get(owner: Struct) -> bytes | None:
            text: str | None = as_text.__get__(owner)
            return None if text is None else text.encode("utf-8", "surrogateescape")

        return property(get, as_text.__set__)


class _ReadsAsList(_fields._Pointer):
    """A pointer to structs, which are read as views, or to handles or numbers, which are copied."""

    def descriptor(self) -> object:
        as_address: Any = super().descriptor()
        return property(self.get, as_address.__set__)

    def read_class(self) -> Any:
        return None

    def length(self, owner: Struct) -> int:
        """That of what it was set to. The library's own pointer leads to one item."""
        target = target_at(owner, self.offset)
        room = target.room() if target else None
        return 1 if room is None else room // self.unit()

    def get(self, owner: Struct) -> list[Any]:
        if not address_at(owner, self.offset) or (length := self.length(owner)) <= 0:
            return []
        items = self.view_of_items(owner, length)
        memory: Any = memoryview(items)
        return _as_list(self, items if self.scalar == "record" else memory.cast(FORMATS[self.scalar]))


class _UncountedList(_ReadsAsList):
    def target_of(self, value: Any) -> Target:
        if isinstance(value, list | tuple):
            return Target.of(self.pack(value), is_private=True)
        return super().target_of(value)

    def set(self, owner: Struct, value: Any) -> None:
        super().set(owner, None if isinstance(value, list | tuple) and not value else value)


class _CountedList(_ReadsAsList, _fields._PointerArray):
    def length(self, owner: Struct) -> int:
        capacity = self.capacity(owner)
        return int(getattr(owner, self.count_field)) if capacity is None else capacity


def _list(*common: Any, count_field: str) -> Field:
    return _CountedList(*common, count_field=count_field) if count_field else _UncountedList(*common)


KINDS: _fields.Kinds = {**_fields.KINDS, "array": _Array, "text": _Text, "string": _String, "list": _list}
