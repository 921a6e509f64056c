"""The base class of generated structs and unions, and what it asks of their fields."""

from __future__ import annotations

import operator

from . import utils

# Importing `typing` would take longer than importing a whole library's bindings.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any, ClassVar, Self, SupportsIndex, TypeVar

    from typing_extensions import Buffer

    S = TypeVar("S", bound="Struct")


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

    def show(self, owner: Struct) -> str:
        """Return the value as the struct's repr has it."""
        value = getattr(owner, self.name)
        return repr(value.tolist() if isinstance(value, memoryview) else value)


class _Dtype:
    """A struct class's `dtype`. It is made on demand, because NumPy is optional."""

    def __get__(self, _: object, struct: type[Struct]) -> Any:
        try:
            import numpy as np
        except ImportError:
            raise AttributeError("dtype needs NumPy, which is not installed") from None
        fields = [field for field in struct._fields.values() if field.numpy_format() is not None]
        return np.dtype(
            {
                "names": [field.name for field in fields],
                "formats": [field.numpy_format() for field in fields],
                "offsets": [field.offset for field in fields],
                "itemsize": struct._size,
            }
        )


class Struct(utils._Block):
    """One C struct, or with a length an array of them. Fields are set by keyword."""

    # `_owner` keeps a view's memory alive. `_kept` maps the address of each pointer field to what
    # it points to; only the outermost struct has one.
    __slots__ = ("__weakref__", "_kept", "_owner")

    _owner: object
    _kept: dict[int, object]
    _c_name: ClassVar[str]
    _size: ClassVar[int]
    _alignment: ClassVar[int]
    _fields: ClassVar[dict[str, Field]]

    dtype = _Dtype()

    def __init__(self, length: int = 1, /, **fields: Any) -> None:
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
    def from_ptr(cls, ptr: int, size: int = 1, readonly: bool = False, owner: object = None) -> Self:
        """View `size` structs at a host address. `owner` is kept alive with the view."""
        if not 0 < ptr < 2**64 or size < 0:
            raise ValueError(f"cannot view {size} structs at the address {ptr}")
        return cls._viewing(ptr, size * cls._size, length=size, readonly=readonly, owner=owner)

    @classmethod
    def from_buffer(cls, buffer: Buffer) -> Self:
        """View the structs in a buffer, without copying."""
        view = memoryview(buffer)
        address, size, readonly = utils._region(view)
        if address % cls._alignment:
            raise ValueError(
                f"{cls.__name__} must be aligned to {cls._alignment} bytes; from_bytes makes a copy that is"
            )
        return cls._viewing(address, size, length=cls._length_of(size), readonly=readonly, owner=view)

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
        length = cls._length_of(len(source))
        # Rounded up, for a flexible array that runs past the struct's own size.
        storage = cls((len(source) + cls._size - 1) // cls._size)
        memoryview(storage)[: len(source)] = source
        return cls._viewing(storage.ptr, len(source), length=length, readonly=False, owner=storage)

    @classmethod
    def _length_of(cls, size: int) -> int:
        """Return how many structs are in `size` bytes. One that ends in a flexible array takes them all."""
        if size >= cls._size and any(field.shape[:1] == (0,) for field in cls._fields.values()):
            return 1
        if size % cls._size:
            raise ValueError(f"{cls.__name__} has {cls._size} bytes, which do not divide the {size} given")
        return size // cls._size

    @classmethod
    def _viewing(cls, address: int, size: int, length: int, readonly: bool, owner: object) -> Self:
        view = cls._view(address, size, length, readonly)
        view._owner = owner
        return view

    def _part(self, kind: type[S], offset: int, length: int) -> S:
        """View `length` structs that lie within this one's memory."""
        return kind._viewing(self.ptr + offset, length * kind._size, length, self.readonly, self)

    def _references(self) -> dict[int, object]:
        """Return the outermost struct's `_kept`."""
        owner = getattr(self, "_owner", None)
        if isinstance(owner, Struct):
            return owner._references()
        self._expect_references()
        if not hasattr(self, "_kept"):
            self._kept = {}
        return self._kept

    def _assign(self, offset: int, source: Struct) -> None:
        """Copy structs in, and keep alive what their pointers point to."""
        if self.readonly:
            raise ValueError("the struct is read-only")
        memoryview(self)[offset : offset + source.nbytes] = memoryview(source)
        for address, target in list(source._references().items()):
            if 0 <= address - source.ptr < source.nbytes:
                self._references()[self.ptr + offset + address - source.ptr] = target

    def __getitem__(self, key: SupportsIndex | slice | str) -> Any:
        """Return a view of one struct or of a run of them, or one field of all as a NumPy array."""
        if isinstance(key, str):
            import numpy as np

            return np.frombuffer(memoryview(self), self.dtype, len(self))[key]
        if not isinstance(key, slice):
            return self._part(type(self), range(len(self))[key] * self._size, 1)
        chosen = range(len(self))[key]
        if chosen.step != 1:
            raise ValueError("a slice of structs cannot have a step")
        return self._part(type(self), chosen.start * self._size, len(chosen))

    def __setitem__(self, index: SupportsIndex, value: object) -> None:
        self._assign(range(len(self))[operator.index(index)] * self._size, coerce(type(self), value))

    def __iter__(self) -> Iterator[Self]:
        return (self[index] for index in range(len(self)))

    def __eq__(self, other: object) -> bool:
        return bytes(self) == bytes(other) if isinstance(other, type(self)) else NotImplemented

    __hash__ = None  # type: ignore[assignment]

    def __copy__(self) -> Self:
        copy = self.from_bytes(self)
        copy._assign(0, self)
        return copy

    def __deepcopy__(self, _: object) -> Self:
        return self.__copy__()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).from_bytes, (bytes(self),)

    def __repr__(self) -> str:
        if len(self) != 1:
            return f"{type(self).__name__}({len(self)})"
        shown = (f"{name}={field.show(self)}" for name, field in self._fields.items())
        return f"{type(self).__name__}({', '.join(shown)})"


def check_type(kind: type[Struct], value: Struct) -> None:
    """Accept the same C struct from another module too."""
    if (value._c_name, value._size) != (kind._c_name, kind._size):
        raise TypeError(f"expected {kind.__name__}, not {type(value).__name__}")


def coerce(kind: type[S], value: Any) -> Struct:
    """Return one struct, from a struct, its bytes, or its fields in a dict, tuple or complex."""
    if isinstance(value, complex):
        value = (value.real, value.imag)
    if isinstance(value, tuple | list):
        if len(value) > len(kind._fields):
            raise TypeError(f"{kind.__name__} has {len(kind._fields)} fields, not {len(value)}")
        value = dict(zip(kind._fields, value, strict=False))
    if isinstance(value, dict):
        return kind(**value)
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
