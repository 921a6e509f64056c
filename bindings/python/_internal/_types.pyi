"""The types of the generated stubs. They exist for type checkers only.

A handle or an enum member of the wrong C type is an int, and yet must not pass where any plain int does. So each tells
its C type where an int has a constant: `denominator` is `Literal[1]` for Python's and NumPy's integers, and here it is
the literal name of the C type. A parameter allows 1 and one name. Since names are compared, and not classes, a C type
is the same type in every module that uses it.
"""

import ctypes
import enum
from _ctypes import CFuncPtr
from collections.abc import Mapping
from os import PathLike
from typing import (
    Any,
    Generic,
    Literal,
    Protocol,
    Self,
    SupportsComplex,
    SupportsFloat,
    SupportsIndex,
    SupportsInt,
    TypeAlias,
    TypeVar,
    overload,
)

from typing_extensions import Buffer

_CName = TypeVar("_CName", bound=str)
_CName_co = TypeVar("_CName_co", bound=str, covariant=True)
_Int_co = TypeVar("_Int_co", covariant=True)
_Read = TypeVar("_Read")
_Written = TypeVar("_Written")

# What functions and fields give.

class Handle(int, Generic[_CName_co]):
    """At run time, a plain int."""

    @property
    def denominator(self) -> _CName_co: ...  # type: ignore[override]
    def __int__(self) -> Self: ...
    def __index__(self) -> Self: ...

# An enum cannot be generic, so each subclass has its own `denominator`.
class IntEnum(enum.IntEnum):  # type: ignore[misc]
    def __int__(self) -> Self: ...
    def __index__(self) -> Self: ...

class IntFlag(enum.IntFlag):  # type: ignore[misc]
    def __int__(self) -> Self: ...
    def __index__(self) -> Self: ...

class Field(Generic[_Read, _Written]):
    """A struct's field, which can be set to more than it gives."""

    @overload
    def __get__(self, instance: None, owner: type, /) -> Self: ...
    @overload
    def __get__(self, instance: object, owner: type, /) -> _Read: ...
    def __set__(self, instance: object, value: _Written, /) -> None: ...

# A callback's string is None for a null pointer. Most never are, so a callback that expects `str` passes too.
CallbackText: TypeAlias = str | Any

# What they take.

class IntOf(Protocol[_CName_co]):
    """A plain integer, or a handle or enum member of this C type."""

    @property
    def denominator(self) -> Literal[1] | _CName_co: ...

class _HasInt(Protocol[_Int_co]):
    def __int__(self) -> _Int_co: ...

class _HasIndex(Protocol[_Int_co]):
    def __index__(self) -> _Int_co: ...

class _CudaBindingsObject(Protocol):
    def getPtr(self) -> Any: ...

class _NumpyBool(Protocol):
    def __bool__(self) -> bool: ...
    def item(self) -> bool: ...

class _CudaArray(Protocol):
    @property
    def __cuda_array_interface__(self) -> Mapping[str, Any]: ...

class _DlpackArray(Protocol):
    def __dlpack__(self) -> object: ...

class _Stream(Protocol):
    def __cuda_stream__(self) -> tuple[int, int]: ...

Int: TypeAlias = SupportsIndex
Float: TypeAlias = SupportsFloat | SupportsIndex
Complex: TypeAlias = SupportsComplex | Float
Bool: TypeAlias = SupportsIndex | _NumpyBool

_ForeignHandle: TypeAlias = _Stream | _CudaBindingsObject | ctypes.c_void_p | ctypes._Pointer[Any] | None
HandleOf: TypeAlias = _HasInt[IntOf[_CName]] | _HasIndex[IntOf[_CName]] | _ForeignHandle
AnyHandle: TypeAlias = SupportsIndex | SupportsInt | _ForeignHandle

HostMemory: TypeAlias = SupportsIndex | Buffer | _DlpackArray | ctypes._CArgObject
Pointer: TypeAlias = HostMemory | _CudaArray | None
FunctionAddress: TypeAlias = SupportsIndex | CFuncPtr | ctypes.c_void_p | None
Text: TypeAlias = str | bytes | PathLike[str]
Bytes: TypeAlias = Buffer | list[int] | tuple[int, ...]
Fields: TypeAlias = Buffer | tuple[Any, ...] | list[Any] | dict[str, Any] | complex
ClassicText: TypeAlias = bytes | bytearray
# A stream of any framework will do for a handle of the classic style.
OtherHandle: TypeAlias = _Stream | ctypes.c_void_p
