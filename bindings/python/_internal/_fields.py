"""The kinds of field that generated structs have.

The compiled `utils._Field` reads numbers, addresses and nested structs, and writes numbers. The rest is done here.
"""

from __future__ import annotations

from . import utils
from ._scalars import CODES, FORMATS, SIZES
from ._structs import (
    Field,
    Struct,
    address_at,
    as_numpy,
    assign,
    coerce,
    keep_targets,
    part_of,
    pointers_in,
    repeat_pointers,
    set_pointer,
    target_at,
    targets_of,
    view_of,
)
from ._targets import Target, find_target, known_targets

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Container
    from types import ModuleType
    from typing import Any

    from ._structs import Pointer

    # By the names that the generator has for them.
    Kinds = dict[str, Callable[..., Field]]


def _item_count(shape: tuple[int, ...]) -> int:
    """As `math.prod`, whose module takes as long to import as this one."""
    return shape[0] * _item_count(shape[1:]) if shape else 1


class _Typed(Field):
    """A field with the type of its value, or of its elements."""

    def __init__(
        self, module: ModuleType, name: str, bit_offset: int, scalar: str, class_name: str, shape: tuple[int, ...]
    ) -> None:
        self.module = module
        self.name = name
        self.offset, self.shift = divmod(bit_offset, 8)
        self.scalar = scalar
        # Of an enum or struct, or "". A class is looked up only when it is needed, as structs can point to each other.
        self.class_name = class_name
        self.shape = shape

    @property
    def value_class(self) -> Any:
        return getattr(self.module, self.class_name)

    def unit(self) -> int:
        """Return the bytes in one value or element."""
        if self.scalar == "record":
            return int(self.value_class._size)
        return SIZES.get(self.scalar, 0)

    def extent(self, room: int) -> int:
        return _item_count(self.shape) * self.unit() or room

    def pointers(self, room: int) -> list[Pointer]:
        if self.scalar != "record":
            return []
        return repeat_pointers(self.value_class, self.extent(room) // self.unit())

    def numpy_format(self) -> Any:
        element = self.value_class.dtype if self.scalar == "record" else FORMATS[self.scalar]
        return (element, self.shape) if self.shape else element

    def pack(self, values: Any) -> Struct | bytearray:
        """Return a C array of this field's element type."""
        items = list(values)
        if self.scalar == "record":
            array: Struct = utils._array(self.value_class, len(items))
            for index, item in enumerate(items):
                array[index] = item
            return array
        if self.scalar == "intp":
            items = [item if isinstance(item, int) else utils._handle(item) for item in items]
        import struct

        try:
            return bytearray(struct.pack(f"{len(items)}{FORMATS[self.scalar]}", *items))
        except struct.error as error:
            if all(isinstance(item, int) for item in items):
                raise OverflowError(f"{self.name}: {error}") from None
            raise TypeError(f"{self.name}: {error}") from None


class _Number(_Typed):
    """A number, enum or handle. `width` is the bits of a bitfield, or 0."""

    def __init__(self, *common: Any, width: int) -> None:
        super().__init__(*common)
        self.width = width
        # The pointers whose elements it counts.
        self.counted: list[_PointerArray] = []

    def extent(self, room: int) -> int:
        return (self.shift + self.width + 7) // 8 if self.width else SIZES[self.scalar]

    def descriptor(self) -> object:
        code, size = CODES[self.scalar], self.extent(0)
        if not self.width and not self.class_name and not self.counted:
            return utils._Field(self.name, self.offset, size, code)  # most fields; keywords are slow to parse
        members = self.value_class._from_c if self.class_name else None
        options: dict[str, Any] = {"shift": self.shift, "width": self.width, "members": members}
        unchecked = utils._Field(self.name, self.offset, size, code, **options)
        if not self.counted:
            return unchecked

        def set_count(owner: Struct, value: Any) -> None:
            unchecked.__set__(owner, value)
            # A longer array may be set next, so only a call can refuse the count.
            if any(array.is_too_short(owner) for array in self.counted):
                utils._doubt_counts()

        self.store = unchecked.__set__
        return utils._Field(self.name, self.offset, size, code, setter=set_count, **options)

    def numpy_format(self) -> Any:
        return None if self.width else FORMATS[self.scalar]


class _Record(_Typed):
    """A nested struct. It reads as a view."""

    def descriptor(self) -> object:
        return utils._Field(
            self.name, self.offset, self.unit(), CODES["record"], struct_class=self.value_class, setter=self.set
        )

    def set(self, owner: Struct, value: Any) -> None:
        assign(owner, self.offset, coerce(self.value_class, value)[0])


class _Inline(_Typed):
    """An array that lies in the struct itself. Subclasses give it a Python form."""

    def descriptor(self) -> object:
        def get(owner: Struct) -> Any:
            if len(owner) != 1:
                return owner[self.name]
            return self.get(owner)

        def set_(owner: Struct, value: object) -> None:
            if owner.readonly:
                raise ValueError(f"cannot change {self.name}: the struct is read-only")
            if len(owner) != 1:
                raise ValueError(f"cannot change {self.name}: this is an array of structs; index it first")
            self.set(owner, value)

        return property(get, set_)

    def get(self, owner: Struct) -> Any:
        raise NotImplementedError

    def set(self, owner: Struct, value: Any) -> None:
        raise NotImplementedError

    def length(self, owner: Struct) -> int:
        """Return the number of elements. A flexible array runs to the end of the struct's memory."""
        return _item_count(self.shape) or (owner.nbytes - self.offset) // self.unit()

    def memory(self, owner: Struct) -> memoryview:
        return memoryview(owner)[self.offset : self.offset + self.length(owner) * self.unit()]

    def store(self, owner: Struct, data: bytes, *, terminator_size: int = 0) -> None:
        """Write the data and zeros after it, of which there must be room for `terminator_size`."""
        memory = self.memory(owner)
        if len(data) + terminator_size > len(memory):
            capacity = self.length(owner) - terminator_size
            raise ValueError(f"{self.name} holds {capacity} items, not {len(data) // self.unit()}")
        memory[:] = data.ljust(len(memory), b"\0")


class _NarrowNumber(_Inline):
    """A `__half` or `__nv_bfloat16`. It reads as a float."""

    def get(self, owner: Struct) -> Any:
        from ._elements import unpack_number  # few programs need it

        return unpack_number(bytes(self.memory(owner)), self.value_class._number)

    def set(self, owner: Struct, value: Any) -> None:
        self.store(owner, bytes(coerce(self.value_class, value)))


class _Array(_Inline):
    """Reads as a view: an array of structs, or a memoryview of numbers."""

    def get(self, owner: Struct) -> Any:
        if self.scalar == "record":
            return part_of(owner, self.value_class, self.offset, self.length(owner))
        memory: Any = self.memory(owner)
        if 0 in self.shape:
            return memory.cast(FORMATS[self.scalar])
        return memory.cast(FORMATS[self.scalar], self.shape)

    def set(self, owner: Struct, value: Any) -> None:
        if self.scalar != "record":
            value = self.flatten(value, self.shape[1:])
        packed = self.pack(value)
        self.store(owner, memoryview(packed).tobytes())
        if isinstance(packed, Struct):
            cleared = dict.fromkeys(offset for offset, _, _ in self.pointers(owner.nbytes - self.offset))
            keep_targets(owner, self.offset, cleared | targets_of(packed))

    def flatten(self, value: Any, row_shape: tuple[int, ...]) -> list[Any]:
        """Return the numbers in C order, with short rows padded as a C initialiser does."""
        items = list(value.tolist() if isinstance(value, memoryview) else value)
        if not row_shape:
            return items
        rows = [self.flatten(row, row_shape[1:]) for row in items]
        size = _item_count(row_shape)
        if any(len(row) > size for row in rows):
            raise ValueError(f"a row of {self.name} holds only {size} items")
        return [item for row in rows for item in row + [0] * (size - len(row))]


class _RecordArray(_Record):
    """Reads as a NumPy view, with an item for each struct of the owner."""

    def descriptor(self) -> object:
        return property(self.get, self.set)

    def get(self, owner: Struct) -> Any:
        import numpy as np

        return as_numpy(owner)[self.name].view(np.recarray)


class _Bytes(_Inline):
    """Reads as a copy of all its bytes."""

    def get(self, owner: Struct) -> Any:
        return bytes(self.memory(owner))

    def set(self, owner: Struct, value: Any) -> None:
        if not isinstance(value, list | tuple):
            value = memoryview(value)  # refuses an int, which `bytes` would take for a length
        self.store(owner, bytes(value))


def _encode(value: str | bytes) -> bytes:
    data = value.encode("utf-8", "surrogateescape") if isinstance(value, str) else bytes(memoryview(value))
    if b"\0" in data:
        raise ValueError("the string holds a NUL character, where C would end it")
    return data


class _Text(_Inline):
    """Reads as the str up to the first NUL."""

    def get(self, owner: Struct) -> Any:
        return bytes(self.memory(owner)).partition(b"\0")[0].decode("utf-8", "surrogateescape")

    def set(self, owner: Struct, value: Any) -> None:
        self.store(owner, _encode(value), terminator_size=1)

    def numpy_format(self) -> Any:
        return f"S{self.shape[0]}"


_ADDRESS_FORMAT = FORMATS["intp"]


class _Pointer(_Typed):
    """Reads as an address. What it is set to lives as long as the struct's memory."""

    read_as = "intp"
    # The addresses that the compiled field leaves to `set`.
    watched: Container[int] = known_targets

    def descriptor(self) -> object:
        code = CODES[self.read_as]
        return utils._Field(
            self.name,
            self.offset,
            self.extent(0),
            code,
            members=self.read_class(),
            setter=self.set,
            watched=self.watched,
        )

    def read_class(self) -> Any:
        """Return the handle class that the address is read as, or None."""
        return self.value_class if self.class_name else None

    def extent(self, room: int) -> int:
        return SIZES["intp"]

    def pointers(self, room: int) -> list[Pointer]:
        return [(0, self.name, self.read_as == "string")]

    def set(self, owner: Struct, value: Any) -> None:
        set_pointer(owner, self.offset, *self.resolve(owner, value))

    def resolve(self, owner: Struct, value: Any) -> tuple[int, Target | None]:
        """Return the address to store, and what must stay alive for it to be valid."""
        if value is not None and type(value) is not int:
            target = self.target_of(value)
            return target.address, target
        address = utils._handle(value)
        # An address may have been read from a pointer field, whose target it then shares.
        if address == address_at(owner, self.offset):
            return address, target_at(owner, self.offset)
        return address, find_target(address)

    def target_of(self, value: Any) -> Target:
        return Target.of(value)

    def view_of_items(self, owner: Struct, length: int) -> Struct:
        """Return what a pointer that is not null points to: structs, or else a block that holds the numbers."""
        target = target_at(owner, self.offset)
        keeper = target.pin if target else owner
        is_read_only = isinstance(keeper, memoryview) and keeper.readonly
        kind: type[Struct] = self.value_class if self.scalar == "record" else Struct
        return view_of(kind, address_at(owner, self.offset), length * self.unit(), length, is_read_only, keeper)

    def numpy_format(self) -> Any:
        return _ADDRESS_FORMAT

    def show(self, owner: Struct) -> str:
        return hex(address_at(owner, self.offset))


class _String(_Pointer):
    """Reads as a str, and also takes one."""

    read_as = "string"

    def target_of(self, value: Any) -> Target:
        if isinstance(value, str | bytes):
            return Target.of(_encode(value) + b"\0", is_private=True)
        return Target.of(value)


class _PointerArray(_Pointer):
    """Also takes a sequence. The field named `count_field` follows what it is set to."""

    watched = range(2**64)
    counter: _Number

    def __init__(self, *common: Any, count_field: str) -> None:
        super().__init__(*common)
        self.count_field = count_field

    def read_class(self) -> Any:
        return None

    def target_of(self, value: Any) -> Target:
        is_c_array = self.scalar == "record" and isinstance(value, self.value_class)
        if is_c_array or not hasattr(value, "__len__"):
            return Target.of(value)
        return Target.of(self.pack(value), is_private=True)

    def set(self, owner: Struct, value: Any) -> None:
        address, target = self.resolve(owner, value)
        count = getattr(owner, self.count_field)
        if not address and address_at(owner, self.offset):
            count = 0
        elif target and target.size >= 0 and not isinstance(value, int | None):
            # Arrays that share a count are set one at a time, and it must be safe for all in between.
            others = (array.capacity(owner) for array in self.counter.counted if array is not self)
            count = min([target.size // self.unit(), *(capacity for capacity in others if capacity is not None)])
        elif target and (room := target.room()) is not None:
            count = min(count, room // self.unit())
        self.counter.store(owner, count)
        set_pointer(owner, self.offset, address, target)

    def capacity(self, owner: Struct) -> int | None:
        """Return how many elements there are behind the pointer, if that is known."""
        target = target_at(owner, self.offset)
        room = target.room() if target else None
        return None if room is None else room // self.unit()

    def is_too_short(self, owner: Struct) -> bool:
        capacity = self.capacity(owner)
        return capacity is not None and getattr(owner, self.count_field) > capacity


class _Callback(_Pointer):
    """Also takes a callable. `description` is as `_callbacks.callback` reads it."""

    def __init__(self, *common: Any, description: str) -> None:
        super().__init__(*common)
        self.description = description

    def target_of(self, value: Any) -> Target:
        from ._callbacks import callback  # few programs need it

        if callable(value):
            return Target(int(callback(value, self.description)), value)
        return Target.of(value)


class _KernelArguments(_Pointer):
    """Also takes a kernel's arguments as a tuple or list."""

    def target_of(self, value: Any) -> Target:
        if not isinstance(value, tuple | list):
            return Target.of(value)
        # Structs are passed as they are now, so the targets that they have now must stay.
        is_typed_pair = len(value) == 2 and all(isinstance(item, tuple) for item in value)
        items = tuple(
            item.__copy__() if isinstance(item, Struct) else item for item in (value[0] if is_typed_pair else value)
        )
        address, copies = utils._pack_kernel_arguments((items, value[1]) if is_typed_pair else items)
        return Target(address, (copies, items), size=(len(items) + 1) * self.extent(0))


# Those that need no detail. A style may have others.
KINDS: Kinds = {
    "record": _Record,
    "record_array": _RecordArray,
    "array": _Array,
    "text": _Text,
    "bytes": _Bytes,
    "pointer": _Pointer,
    "string": _String,
    "kernel_arguments": _KernelArguments,
}


def _make_field(module: ModuleType, row: str, kinds: Kinds) -> Field:
    """Make a field from the row that the generator wrote. The last item means something else for each kind."""
    kind, name, bit_offset, scalar, class_name, lengths, detail = row.split(",")
    shape = tuple(map(int, lengths.split())) if lengths else ()
    common = (module, name, int(bit_offset), scalar, class_name, shape)
    if kind == "scalar":
        return _Number(*common, width=int(detail))
    if kind == "record" and getattr(module, class_name)._number:
        return _NarrowNumber(*common)
    if kind in ("pointer_array", "list"):
        return kinds.get(kind, _PointerArray)(*common, count_field=detail)
    if kind == "callback":
        if not detail:  # Python cannot be called with this signature
            return _Pointer(*common)
        return _Callback(*common, description=detail)
    return kinds[kind](*common)


def make_fields(module: ModuleType, rows: str, kinds: Kinds) -> list[Field]:
    """Make a struct's fields from rows that each end with ";", and connect its arrays with their counts."""
    fields = [_make_field(module, row, kinds) for row in rows.split(";")[:-1]]
    for field in fields:
        if isinstance(field, _PointerArray):
            counter = next(other for other in fields if other.name == field.count_field)
            if not isinstance(counter, _Number):
                raise TypeError(f"{field.count_field} is no number, so it cannot count {field.name}")
            field.counter = counter
            counter.counted.append(field)
    return fields


def check_counts(structs: Struct, seen: set[int] | None = None) -> None:
    """Raise if a count exceeds its array, in these structs or in any that they hold or point to."""
    seen = set() if seen is None else seen
    for one in structs if pointers_in(structs) else ():
        for field in one._fields.values():
            if isinstance(field, _PointerArray) and field.is_too_short(one):
                count = getattr(one, field.count_field)
                raise ValueError(f"{field.count_field} is {count}, but {field.name} holds {field.capacity(one)} items")
            if isinstance(field, _Pointer):
                target = target_at(one, field.offset)
                if target and isinstance(target.value, Struct) and id(target) not in seen:
                    seen.add(id(target))
                    check_counts(target.value, seen)
            elif isinstance(field, _Typed) and field.scalar == "record":
                check_counts(getattr(one, field.name), seen)
