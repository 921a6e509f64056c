"""The base class of generated structs and unions, and what it asks of their fields."""

from __future__ import annotations

import operator
import sys

from . import utils
from ._scalars import CODES, SIZES
from ._targets import Target, current_target, find_target, kept_by, known_targets, target_from_pickle

# Importing `typing` would take longer than importing a whole library's bindings.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any, ClassVar, Self, SupportsIndex, TypeVar, overload

    from typing_extensions import Buffer

    from ._types import Fields

    S = TypeVar("S", bound="Struct")
    # Where a pointer lies in a struct, the name of its field, and whether it is sure to be a string.
    Pointer = tuple[int, str, bool]

_ADDRESS_SIZE = SIZES["intp"]


class Field:
    """One field of a struct class. `_fields.py` has the kinds."""

    name: str
    # In bytes, from the start of the struct.
    offset: int
    # An array's lengths, of which a flexible array's first is 0. Empty for anything else.
    shape: tuple[int, ...]

    def descriptor(self) -> object:
        """Return the class attribute that reads and writes the field."""
        raise NotImplementedError

    def numpy_format(self) -> Any:
        """Return the field's format in a NumPy dtype, or None if it has none."""
        raise NotImplementedError

    def extent(self, room: int) -> int:
        """Return the bytes that the field takes, where `room` are left before the end of the struct's memory."""
        raise NotImplementedError

    def pointers(self, room: int) -> list[Pointer]:
        """Return the pointers in the field, with offsets from its start."""
        return []

    def show(self, owner: Struct) -> str:
        """Return the value as the struct's repr has it."""
        value = getattr(owner, self.name)
        return repr(value.tolist() if isinstance(value, memoryview) else value)


class _Dtype:
    """A struct class's `dtype`. It is made on demand, because NumPy is optional."""

    def __get__(self, _: object, kind: type[Struct]) -> Any:
        try:
            import numpy as np
        except ImportError:
            raise AttributeError("dtype needs NumPy, which is not installed") from None
        fields = [field for field in kind._fields.values() if field.numpy_format() is not None]
        return np.dtype(
            {
                "names": [field.name for field in fields],
                "formats": [field.numpy_format() for field in fields],
                "offsets": [field.offset for field in fields],
                "itemsize": kind._size,
            }
        )


class _BytesWithTargets(bytes):
    """The bytes of structs, which keep alive what the pointers among them point to."""

    targets: object

    def __reduce__(self) -> tuple[Any, ...]:
        return bytes, (memoryview(self).tobytes(),)


class Struct(utils._Block):
    """One C struct, or with a length an array of them. Fields are set by keyword."""

    # `_owner` keeps a view's memory alive, unless the view has a `__lender__`. `_kept` belongs to `_targets.py`; only a
    # struct that owns its memory has one.
    __slots__ = ("__weakref__", "_kept", "_owner")

    _owner: object
    _kept: dict[int, Target]
    _c_name: ClassVar[str]
    _size: ClassVar[int]
    _alignment: ClassVar[int]
    # The kind of element, for a struct such as `__half` that stands for a number; otherwise 0.
    _number: ClassVar[int]
    _fields: ClassVar[dict[str, Field]]
    _usual_pointers: ClassVar[list[Pointer] | None] = None

    dtype = _Dtype()

    @property
    def _data(self) -> Any:
        """The structs as a NumPy array, as NVIDIA's classes have it."""
        return as_numpy(self)

    def __init__(self, length: SupportsIndex = 1, /, **fields: Any) -> None:
        self._kept = {}
        for name, value in fields.items():
            if name not in self._fields:
                raise TypeError(f"{type(self).__name__} has no field {name!r}; it has {', '.join(self._fields)}")
            if length == 1:
                setattr(self, name, value)
            else:
                for item in self:
                    setattr(item, name, value)

    @classmethod
    def from_ptr(
        cls, ptr: SupportsIndex, size: SupportsIndex = 1, readonly: bool = False, owner: object = None
    ) -> Self:
        """View `size` structs at a host address. `owner` is kept alive with the view."""
        ptr, size = operator.index(ptr), operator.index(size)
        if not 0 < ptr < 2**64 or size < 0:
            raise ValueError(f"cannot view {size} structs at the address {ptr}")
        if owner is None and (target := find_target(ptr)):  # the address was read from a pointer field
            owner = target.pin
        return view_of(cls, ptr, size * cls._size, length=size, readonly=readonly, owner=owner)

    @classmethod
    def from_buffer(cls, buffer: Buffer) -> Self:
        """View the structs in a buffer, without copying."""
        view = memoryview(buffer)
        address, size, readonly = utils._region(view)
        if address % cls._alignment:
            raise ValueError(
                f"{cls.__name__} must be aligned to {cls._alignment} bytes; from_bytes makes a copy that is"
            )
        made = view_of(cls, address, size, length=_length_of(cls, size), readonly=readonly, owner=view)
        _adopt_targets(made)
        return made

    @classmethod
    def from_data(cls, data: Any) -> Self:
        """View a NumPy array of this class's dtype."""
        if data.dtype != cls.dtype:
            raise ValueError(f"expected an array of {cls.__name__}.dtype, not of {data.dtype}")
        # The added axis lets an array with no dimensions be viewed as bytes too.
        return cls.from_buffer(data[None].view("B"))

    @classmethod
    def from_bytes(cls, data: Buffer) -> Self:
        """Copy structs out of bytes, as `bytes(struct)` gives them."""
        source = memoryview(data).cast("B")
        length = _length_of(cls, len(source))
        # Rounded up, for a flexible array that runs past the struct's own size.
        storage = utils._array(cls, (len(source) + cls._size - 1) // cls._size)
        memoryview(storage)[: len(source)] = source
        made = view_of(cls, storage._address, len(source), length=length, readonly=False, owner=storage)
        if pointers_in(made):
            if isinstance(data, Struct):
                keep_targets(made, 0, targets_of(data))
            _adopt_targets(made)
        return made

    if TYPE_CHECKING:

        @overload
        def __getitem__(self, key: SupportsIndex | slice | Sequence[int]) -> Self: ...
        @overload
        def __getitem__(self, key: str) -> Any: ...

    def __getitem__(self, key: Any) -> Any:
        """Return a view of one struct or of a run of them, or one field of all as a NumPy array.

        As in NumPy, a list or an array of indexes, or of a truth value for each struct, gives a copy.
        """
        if isinstance(key, str):
            return as_numpy(self)[key]
        if isinstance(key, list) or getattr(key, "ndim", 0) == 1:
            return _copy_of(self, key if isinstance(key, list) else key.tolist())
        if not isinstance(key, slice):
            return part_of(self, type(self), range(len(self))[key] * self._size, 1)
        chosen = range(len(self))[key]
        if chosen.step != 1:
            raise ValueError("a slice of structs cannot have a step")
        return part_of(self, type(self), chosen.start * self._size, len(chosen))

    def __setitem__(self, index: SupportsIndex, value: Fields) -> None:
        assign(self, range(len(self))[operator.index(index)] * self._size, coerce(type(self), value))

    def __iter__(self) -> Iterator[Self]:
        return (self[index] for index in range(len(self)))

    def __eq__(self, other: object) -> bool:
        return memoryview(self) == memoryview(other) if isinstance(other, type(self)) else NotImplemented

    __hash__ = None  # type: ignore[assignment]

    def __bytes__(self) -> bytes:
        targets = targets_of(self)
        if not any(targets.values()):
            return memoryview(self).tobytes()
        data = _BytesWithTargets(memoryview(self))
        data.targets = targets
        return data

    def __copy__(self) -> Self:
        return self.from_bytes(self)

    def __deepcopy__(self, _: object) -> Self:
        return self.__copy__()

    def __reduce__(self) -> tuple[Any, ...]:
        """The state maps the offset of each pointer whose target travels along to `Target.for_pickle()`."""
        targets = targets_of(self)
        carried = {}
        for offset, name, is_string in pointers_in(self):
            target = targets[offset]
            if target and not target.is_mere_address():
                carried[offset] = target.for_pickle(f"{type(self).__name__}'s pointer {name}")
            elif is_string and (text := _foreign_string(self, offset)) is not None:
                carried[offset] = (text, True)
        return type(self).from_bytes, (memoryview(self).tobytes(),), carried or None

    def __setstate__(self, carried: dict[int, tuple[Any, bool]]) -> None:
        for offset, (value, is_private) in carried.items():
            target = target_from_pickle(value, is_private, address_at(self, offset))
            set_pointer(self, offset, target.address, target)

    def __repr__(self) -> str:
        if len(self) != 1:
            return f"{type(self).__name__}({len(self)})"
        shown = (f"{name}={field.show(self)}" for name, field in self._fields.items())
        return f"{type(self).__name__}({', '.join(shown)})"


# What follows is no part of the class, since a field may have any name and would hide a method of the same.


def as_numpy(structs: Struct) -> Any:
    import numpy as np

    return np.frombuffer(memoryview(structs), structs.dtype, len(structs))


def _length_of(kind: type[Struct], size: int) -> int:
    """Return how many structs are in `size` bytes. One that ends in a flexible array takes them all."""
    if size >= kind._size and any(field.shape[:1] == (0,) for field in kind._fields.values()):
        return 1
    if size % kind._size:
        raise ValueError(f"{kind.__name__} has {kind._size} bytes, which do not divide the {size} given")
    return size // kind._size


def view_of(kind: type[S], address: int, size: int, length: int, readonly: bool, owner: object) -> S:
    view = utils._view(kind, address, size, length, readonly)
    view._owner = owner
    return view


def part_of(structs: Struct, kind: type[S], offset: int, length: int) -> S:
    """View `length` structs that lie within the memory of others."""
    return view_of(kind, structs._address + offset, length * kind._size, length, structs.readonly, structs)


def _pointers_of_one(kind: type[Struct], size: int) -> list[Pointer]:
    """Return the pointers in one struct of `size` bytes, at any depth."""
    if size == kind._size and kind._usual_pointers is not None:
        return kind._usual_pointers
    spans = [(field, field.offset + field.extent(size - field.offset)) for field in kind._fields.values()]
    found = []
    for field, end in spans:
        if inside := field.pointers(size - field.offset):
            is_alone = sum(other.offset < end and field.offset < other_end for other, other_end in spans) == 1
            found += [(field.offset + offset, name, is_string and is_alone) for offset, name, is_string in inside]
    if size == kind._size:
        kind._usual_pointers = found
    return found


def pointers_in(structs: Struct) -> list[Pointer]:
    if len(structs) == 1:
        return _pointers_of_one(type(structs), structs.nbytes)
    return repeat_pointers(type(structs), len(structs))


def target_at(structs: Struct, offset: int) -> Target | None:
    """Return what the pointer at an offset points to, if that is a Python object."""
    return current_target(kept_by(structs).get(structs._address + offset), address_at(structs, offset))


def address_at(structs: Struct, offset: int) -> int:
    return int.from_bytes(memoryview(structs)[offset : offset + _ADDRESS_SIZE], sys.byteorder)


def targets_of(structs: Struct) -> dict[int, Target | None]:
    """Return the same for every pointer, by offset."""
    pointers = pointers_in(structs)
    if not pointers:
        return {}
    kept = kept_by(structs)
    return {
        offset: current_target(kept.get(structs._address + offset), address_at(structs, offset))
        for offset, _, _ in pointers
    }


def keep_targets(structs: Struct, start: int, targets: dict[int, Target | None]) -> None:
    """Let go of the old targets of pointers, and keep the new. Offsets are from `start`."""
    if targets:
        kept = kept_by(structs, to_add=any(targets.values()))
        for offset, target in targets.items():
            if target:
                kept[structs._address + start + offset] = target
            else:
                kept.pop(structs._address + start + offset, None)


def set_pointer(structs: Struct, offset: int, address: int, target: Target | None) -> None:
    memoryview(structs)[offset : offset + _ADDRESS_SIZE] = address.to_bytes(_ADDRESS_SIZE, sys.byteorder)
    keep_targets(structs, offset, {0: target})


def _adopt_targets(structs: Struct) -> None:
    """Keep what the pointers point to, after their bytes were copied here as plain data."""
    if not known_targets:
        return
    found = [(offset, target) for offset, target in targets_of(structs).items() if target]
    if not found:
        return
    kept = kept_by(structs, to_add=True)
    for offset, target in found:
        # An earlier target stays too, as its pointer may have been moved to another place in the memory.
        if kept.setdefault(structs._address + offset, target) is not target:
            kept[-target.address] = target


def assign(structs: Struct, offset: int, source: Struct) -> None:
    """Copy structs in, and keep alive what their pointers point to."""
    if structs.readonly:
        raise ValueError("the struct is read-only")
    targets = targets_of(source)
    memoryview(structs)[offset : offset + source.nbytes] = memoryview(source)
    keep_targets(structs, offset, targets)


def _copy_of(structs: S, indexes: list[int]) -> S:
    if indexes and all(isinstance(index, bool) for index in indexes):
        indexes = [index for index, is_chosen in zip(range(len(structs)), indexes, strict=True) if is_chosen]
    copy = utils._array(type(structs), len(indexes))
    for position, index in enumerate(indexes):
        copy[position] = structs[index]
    return copy


def _foreign_string(structs: Struct, offset: int) -> bytes | None:
    """Return a string that C has put there, with its NUL."""
    whole = view_of(type(structs), structs._address, structs.nbytes, length=1, readonly=True, owner=structs)
    try:
        text: str | None = utils._Field("", offset, _ADDRESS_SIZE, CODES["string"]).__get__(whole)
    except ValueError:
        return None
    return None if text is None else text.encode("utf-8", "surrogateescape") + b"\0"


def repeat_pointers(kind: type[Struct], length: int) -> list[Pointer]:
    """Return the pointers in an array of structs."""
    return [
        (index * kind._size + offset, name, is_string)
        for offset, name, is_string in _pointers_of_one(kind, kind._size)
        for index in range(length)
    ]


def check_type(kind: type[Struct], value: Struct) -> None:
    """Accept the same C struct from another module too."""
    if (value._c_name, value._size) != (kind._c_name, kind._size):
        raise TypeError(f"expected {kind.__name__}, not {type(value).__name__}")


def coerce(kind: type[S], value: Any) -> Struct:
    """Return one struct, from a struct, its bytes, or its fields in a dict, tuple or complex."""
    if kind._number and not isinstance(value, Struct) and hasattr(value, "__float__"):
        from ._elements import pack_number  # few programs need it

        value = pack_number(float(value), kind._number, kind._size)
    if isinstance(value, complex):
        value = (value.real, value.imag)
    if isinstance(value, tuple | list):
        if len(value) > len(kind._fields):
            raise TypeError(f"{kind.__name__} has {len(kind._fields)} fields, not {len(value)}")
        value = dict(zip(kind._fields, value, strict=False))
    if isinstance(value, dict):
        made: Struct = utils._array(kind, 1)
        Struct.__init__(made, **value)
        return made
    if isinstance(value, Struct):
        check_type(kind, value)
        made = value
    else:
        try:
            made = kind.from_bytes(value)
        except TypeError:
            raise TypeError(f"expected {kind.__name__}, its bytes or its fields, not {type(value).__name__}") from None
    if len(made) != 1:
        raise ValueError(f"expected one {kind.__name__}, not an array of {len(made)}; fields are given by keyword")
    return made
