"""Makes the classes and constants of a lowpp module, each when it is first used.

A definition's source is an expression that the generator wrote, in terms of `Factory`'s methods.
"""

from __future__ import annotations

import enum

from ._scalars import CODES, SIZES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType
    from typing import Any


class _Forms(dict[int, int]):
    """An enum's members by value. A value that the header does not know stays an int."""

    def __missing__(self, value: int) -> int:
        return value


class _FlagForms(_Forms):
    """The same for flags, where any combination of bits is a member."""

    def __init__(self, flags: type[enum.IntFlag]) -> None:
        self.flags = flags

    def __missing__(self, value: int) -> int:
        return self.flags(value) if value >= 0 else value


class StatusError(Exception):
    """The base of every library's exception. `status` is the code that the function returned."""

    _forms: _Forms
    _describe: Callable[[int], object] | None

    def __init__(self, status: int) -> None:
        super().__init__(int(status))
        self.status = self._forms[int(status)]

    def __str__(self) -> str:
        code = int(self.status)
        text = f"{self.status.name} ({code})" if isinstance(self.status, enum.Enum) else f"status {code}"
        # The library is asked only now, because its message function can fail in the same way.
        try:
            if self._describe and (message := self._describe(code)):
                return f"{text}: {message}"
        except (StatusError, RuntimeError, OverflowError):
            pass
        return text


class Factory:
    """What a definition's source knows as `make`. The generator passes each method's arguments by position."""

    def __init__(self, module: ModuleType, name: str, layout: object) -> None:
        self.module = module
        self.name = name
        # A capsule with a struct's size, alignment and initializer, which `utils._Block` reads.
        self.layout = layout

    def enum(self, doc: str, members: dict[str, int], flags: bool, value_types: dict[int, str]) -> type:
        """For the keys of attributes, `value_types` names each key's scalar or struct, with "[]" for a list."""
        base: Any = enum.IntFlag if flags else enum.IntEnum
        made = base(self.name, members, module=self.module.__name__)
        made.__doc__ = doc
        # The compiled runtime and the pybind11 casters look C values up in this.
        made._from_c = _FlagForms(made) if flags else _Forms({int(member): member for member in made})
        made._value_types = value_types
        made._module = self.module
        return made  # type: ignore[no-any-return]

    def struct(
        self, doc: str, c_name: str, size: int, alignment: int, fields: list[tuple[Any, ...]], number: int = 0
    ) -> type:
        """`number` is the kind of element, for a struct such as `__half` that stands for a number."""
        # A program that uses no struct does not pay for these imports.
        from ._fields import make_fields
        from ._structs import Struct

        described = make_fields(self.module, fields)
        namespace = {field.name: field.descriptor() for field in described}
        namespace.update(
            __doc__=doc,
            __module__=self.module.__name__,
            __slots__=(),
            _layout=self.layout,
            _c_name=c_name,
            _size=size,
            _alignment=alignment,
            _number=number,
            _fields={field.name: field for field in described},
        )
        return type(self.name, (Struct,), namespace)

    def value(self, size: int, field: tuple[Any, ...]) -> object:
        """Return a constant from the header, which the layout's initializer writes. It is read as that one field."""
        kind: Any = self.struct("", self.name, size, 1, [field])
        holder = kind()
        return getattr(kind.from_ptr(holder.ptr, readonly=True, owner=holder), self.name)

    def exception(self, doc: str, status_type: str, message_function: str) -> type:
        """Either name is "" if the library has no such thing."""
        namespace = {
            "__doc__": doc,
            "__module__": self.module.__name__,
            "_forms": getattr(self.module, status_type)._from_c if status_type else _Forms(),
            "_describe": getattr(self.module, message_function, None),
        }
        return type(self.name, (StatusError,), namespace)

    def cuda_exception(self, doc: str, status_type: str, soname: str, text_function: str) -> type:
        """For a library that was built with the package. Its own copy of the CUDA runtime describes a status."""

        def describe(code: int) -> str:
            import ctypes
            import os

            from ._build import BUNDLED_FOLDER

            # A library that does not link the CUDA runtime lacks the function.
            if not (text_of := getattr(ctypes.CDLL(os.path.join(BUNDLED_FOLDER, soname)), text_function, None)):
                return ""
            text_of.restype = ctypes.c_char_p
            return str(text_of(code), "utf-8")

        made: Any = self.exception(doc, status_type, "")
        made._describe = staticmethod(describe)
        return made  # type: ignore[no-any-return]

    def status_checker(self, exception: str, success: list[int]) -> Callable[[int], None]:
        def check_status(status: int) -> None:
            """Raise the library's exception unless the status means success."""
            if status not in success:
                raise getattr(self.module, exception)(status)

        return self._exported(check_status)

    def dtype_function(self, keys: str) -> Callable[[int], Any]:
        def dtype_of(attr: int) -> Any:
            """Return the NumPy type of an attribute's value, or of one element of a list."""
            import numpy as np

            name = _value_type(getattr(self.module, keys), attr).removesuffix("[]")
            return np.dtype(name).type if name in CODES else getattr(self.module, name).dtype

        return self._exported(dtype_of)

    def dtype(self, struct: str) -> Any:
        """Return None without NumPy, so that `import *` still works."""
        try:
            return getattr(self.module, struct).dtype
        except AttributeError:
            return None

    def _exported(self, function: Any) -> Callable[[int], Any]:
        function.__module__ = self.module.__name__
        function.__name__ = function.__qualname__ = self.name
        return function  # type: ignore[no-any-return]


def define(module: ModuleType, name: str, source: str, layout: object) -> object:
    """The compiled runtime calls this, and keeps the result."""
    return eval(source, {"make": Factory(module, name, layout)})


def _value_type(keys: Any, key: int) -> str:
    if key not in keys._value_types:
        raise ValueError(f"the type of {keys._from_c[key]!r} is not known; pass a buffer for the value")
    return str(keys._value_types[key])


def _described(keys: Any, name: str) -> tuple[int, type | None, int, bool]:
    item = name.removesuffix("[]")
    if item in CODES:
        return CODES[item], None, SIZES[item], item != name
    kind = getattr(keys._module, item)
    return CODES["record"], kind, kind._size, item != name


def attribute_type(keys: Any, key: int) -> tuple[int, type | None, int, bool]:
    """Return the scalar code of an attribute's value, its struct class or None, its size, and whether it is a list."""
    return _described(keys, _value_type(keys, key))


def attribute_type_or_bytes(keys: Any, key: int) -> tuple[int, type | None, int, bool]:
    """The same for a caller who passes memory, which will do for a key of unknown type too. That has the size 0."""
    if key not in keys._value_types:
        return CODES["uint8"], None, 0, False
    return _described(keys, keys._value_types[key])


def attribute_structs(kind: Any, value: Any, is_list: int) -> Any:
    """Return an array of structs for an attribute. Where it is a list, the fields of one struct will do too."""
    is_several = (
        is_list and isinstance(value, list | tuple) and not any(isinstance(item, int | float) for item in value)
    )
    items = value if is_several else [value]
    structs = kind(len(items))
    for index, item in enumerate(items):
        structs[index] = item
    return structs
