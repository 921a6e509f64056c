"""Argument types of the generated stubs. They exist for type checkers only."""

import ctypes
from collections.abc import Mapping
from os import PathLike
from typing import Any, Protocol, SupportsIndex, SupportsInt, TypeAlias

from typing_extensions import Buffer

class _CudaArray(Protocol):
    @property
    def __cuda_array_interface__(self) -> Mapping[str, Any]: ...

class _DlpackArray(Protocol):
    def __dlpack__(self) -> object: ...

class _Stream(Protocol):
    def __cuda_stream__(self) -> tuple[int, int]: ...

Handle: TypeAlias = SupportsIndex | SupportsInt | _Stream | ctypes.c_void_p | ctypes._Pointer[Any] | None
HostMemory: TypeAlias = int | Buffer | _DlpackArray | ctypes._CArgObject
Pointer: TypeAlias = HostMemory | SupportsIndex | _CudaArray | None
Text: TypeAlias = str | bytes | PathLike[str]
Bytes: TypeAlias = Buffer | list[int] | tuple[int, ...]
Fields: TypeAlias = Buffer | tuple[Any, ...] | list[Any] | dict[str, Any] | complex
Numbers: TypeAlias = memoryview[Any]
