"""The fields of generated structs. C reads numbers, addresses and nested structs; the rest is here."""

from __future__ import annotations

import math
import struct

from . import utils
from ._scalars import CODES, FORMATS
from ._structs import Struct, coerce

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any


class Field:
    """A number, enum or handle; and what all kinds have in common."""

    def __init__(
        self,
        module: ModuleType,
        name: str,
        bit_offset: int,
        scalar: str,
        type_name: str,
        shape: tuple[int, ...],
        detail: Any,
    ) -> None:
        self.module = module
        self.name = name
        self.offset, self.shift = divmod(bit_offset, 8)
        self.scalar = scalar
        self.type_name = type_name
        self.shape = shape
        # A bitfield's width, an array's count field, or a callback's description.
        self.detail = detail

    @property
    def type(self) -> Any:
        return getattr(self.module, self.type_name)

    def descriptor(self) -> object:
        members = self.type._from_c if self.type_name else None
        size = (self.shift + self.detail + 7) // 8 if self.detail else struct.calcsize(FORMATS[self.scalar])
        return utils._Field(self.name, self.offset, size, CODES[self.scalar], self.shift, self.detail, members)

    def numpy_format(self) -> Any:
        return None if self.detail else FORMATS[self.scalar]

    def show(self, owner: Struct) -> str:
        value = getattr(owner, self.name)
        return repr(value.tolist() if isinstance(value, memoryview) else value)


class _Compound(Field):
    def descriptor(self) -> object:
        def get(owner: Struct) -> Any:
            return self.get(owner) if len(owner) == 1 else owner[self.name]

        def set_(owner: Struct, value: object) -> None:
            if owner.readonly or len(owner) != 1:
                reason = "the struct is read-only" if owner.readonly else "this is an array of structs; index it first"
                raise ValueError(f"cannot change {self.name}: {reason}")
            self.set(owner, value)

        return property(get, set_)

    def get(self, owner: Struct) -> Any:
        raise NotImplementedError

    def set(self, owner: Struct, value: Any) -> None:
        raise NotImplementedError

    def unit(self) -> int:
        return int(self.type._size) if self.scalar == "record" else struct.calcsize(FORMATS[self.scalar])

    def length(self, owner: Struct) -> int:
        return math.prod(self.shape) or (owner.nbytes - self.offset) // self.unit()

    def memory(self, owner: Struct) -> memoryview:
        return memoryview(owner)[self.offset : self.offset + self.length(owner) * self.unit()]

    def numpy_format(self) -> Any:
        element = self.type.dtype if self.scalar == "record" else FORMATS[self.scalar]
        return (element, self.shape) if self.shape else element

    def pack(self, values: Any) -> Struct | bytearray:
        """Return a C array of this field's element type."""
        items = list(values)
        if self.scalar == "record":
            array: Struct = self.type(len(items))
            for index, item in enumerate(items):
                array[index] = item
            return array
        try:
            return bytearray(struct.pack(f"{len(items)}{FORMATS[self.scalar]}", *items))
        except struct.error as error:
            numbers = all(isinstance(item, int) for item in items)
            raise (OverflowError if numbers else TypeError)(f"{self.name}: {error}") from None

    def store(self, owner: Struct, data: bytes, room_for_nul: bool = False) -> None:
        memory = self.memory(owner)
        if len(data) + room_for_nul > len(memory):
            raise ValueError(
                f"{self.name} holds {self.length(owner) - room_for_nul} items, not {len(data) // self.unit()}"
            )
        memory[:] = data.ljust(len(memory), b"\0")


class _Record(_Compound):
    def descriptor(self) -> object:
        return utils._Field(self.name, self.offset, self.type._size, CODES["record"], 0, 0, self.type, self.set)

    def set(self, owner: Struct, value: Any) -> None:
        owner._assign(self.offset, coerce(self.type, value)[0])


class _Array(_Compound):
    def get(self, owner: Struct) -> Any:
        if self.scalar == "record":
            return owner._part(self.type, self.offset, self.length(owner))
        memory: Any = self.memory(owner)
        return memory.cast(FORMATS[self.scalar], self.shape) if all(self.shape) else memory.cast(FORMATS[self.scalar])

    def set(self, owner: Struct, value: Any) -> None:
        packed = self.pack(value if self.scalar == "record" else self.flatten(value, self.shape[1:]))
        self.store(owner, bytes(packed))
        if isinstance(packed, Struct):
            owner._assign(self.offset, packed)

    def flatten(self, value: Any, row_shape: tuple[int, ...]) -> list[Any]:
        """Return the numbers in C order, with short rows padded as a C initialiser does."""
        items = list(value.tolist() if isinstance(value, memoryview) else value)
        if not row_shape:
            return items
        rows, size = [self.flatten(row, row_shape[1:]) for row in items], math.prod(row_shape)
        if any(len(row) > size for row in rows):
            raise ValueError(f"a row of {self.name} holds only {size} items")
        return [item for row in rows for item in row + [0] * (size - len(row))]


class _Bytes(_Compound):
    def get(self, owner: Struct) -> Any:
        return bytes(self.memory(owner))

    def set(self, owner: Struct, value: Any) -> None:
        self.store(owner, bytes(value if isinstance(value, list | tuple) else memoryview(value)))


def _encode(value: str | bytes) -> bytes:
    data = value.encode("utf-8", "surrogateescape") if isinstance(value, str) else bytes(memoryview(value))
    if b"\0" in data:
        raise ValueError("the string holds a NUL character, where C would end it")
    return data


class _Text(_Compound):
    def get(self, owner: Struct) -> Any:
        return bytes(self.memory(owner)).partition(b"\0")[0].decode("utf-8", "surrogateescape")

    def set(self, owner: Struct, value: Any) -> None:
        self.store(owner, _encode(value), room_for_nul=True)

    def numpy_format(self) -> Any:
        return f"S{self.shape[0]}"


class _Pointer(_Compound):
    """Reads as an address. What it is set to lives as long as the outermost struct."""

    def descriptor(self) -> object:
        return utils._Field(self.name, self.offset, 8, CODES["intp"], 0, 0, None, self.set)

    def set(self, owner: Struct, value: Any) -> None:
        address, target = self.resolve(owner, value)
        struct.pack_into("Q", owner, self.offset, address)
        owner._references()[owner.ptr + self.offset] = target

    def resolve(self, owner: Struct, value: Any) -> tuple[int, object]:
        address, size, _ = utils._region(value)
        try:
            # An export stops the buffer from being resized under the pointer.
            return address, memoryview(value) if size > 0 else value
        except (TypeError, BufferError):
            return address, value

    def numpy_format(self) -> Any:
        return "Q"

    def show(self, owner: Struct) -> str:
        return hex(struct.unpack_from("Q", owner, self.offset)[0])


class _String(_Pointer):
    def descriptor(self) -> object:
        return utils._Field(self.name, self.offset, 8, CODES["string"], 0, 0, None, self.set)

    def resolve(self, owner: Struct, value: Any) -> tuple[int, object]:
        return super().resolve(owner, _encode(value) + b"\0" if isinstance(value, str | bytes) else value)


class _PointerArray(_Pointer):
    def resolve(self, owner: Struct, value: Any) -> tuple[int, object]:
        if value is not None and not isinstance(value, int):
            length = len(value)
            value = value if self.scalar == "record" and isinstance(value, self.type) else self.pack(value)
            setattr(owner, self.detail, length)
        return super().resolve(owner, value)


class _Callback(_Pointer):
    def resolve(self, owner: Struct, value: Any) -> tuple[int, object]:
        from ._interop import callback

        return super().resolve(owner, callback(value, self.detail) if callable(value) and self.detail else value)


class _KernelArguments(_Pointer):
    def resolve(self, owner: Struct, value: Any) -> tuple[int, object]:
        if not isinstance(value, tuple | list):
            return super().resolve(owner, value)
        address, copies = utils._pack_kernel_arguments(value)
        return address, (copies, tuple(value))


_KINDS: dict[str, type[Field]] = {
    "scalar": Field,
    "record": _Record,
    "array": _Array,
    "text": _Text,
    "bytes": _Bytes,
    "pointer": _Pointer,
    "string": _String,
    "pointer_array": _PointerArray,
    "callback": _Callback,
    "kernel_arguments": _KernelArguments,
}


def make_field(module: ModuleType, kind: str, *description: Any) -> Field:
    return _KINDS[kind](module, *description)
