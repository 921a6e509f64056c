"""Makes the classes and constants of a lowpp module, each when it is first used.

The generator writes each definition's source in terms of `Factory`'s methods, and `_styles.define` reads it.
"""

from __future__ import annotations

from . import utils
from ._scalars import CODES, SIZES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from enum import IntFlag
    from types import ModuleType
    from typing import Any, Self

    from ._fields import Kinds
    from ._structs import Struct


class Members(dict[int, int]):
    """An enum's members by value. A value that the header does not know stays an int."""

    def __missing__(self, value: int) -> int:
        return value


class _FlagMembers(Members):
    """The same for flags, where any combination of bits is a member."""

    def __init__(self, flags: type[IntFlag]) -> None:
        self.flags = flags

    def __missing__(self, value: int) -> int:
        return self.flags(value) if value >= 0 else value


class StatusError(Exception):
    """The base of every library's exception. `status` is the code that the function returned."""

    _forms: Members
    _describe: Callable[[int], object] | None
    _module: ModuleType
    # The name of the class for each status, if the recipe asks for such classes.
    _subclasses: dict[int, str] | None = None
    _format = ""

    def __new__(cls, status: int) -> Self:
        """As OSError does, the library's exception becomes the subclass for its status."""
        name = cls._subclasses and cls._subclasses.get(int(status))
        made: Self = super().__new__(getattr(cls._module, name) if name else cls, status)
        return made

    def __init__(self, status: int) -> None:
        super().__init__(int(status))
        self.status = self._forms[int(status)]

    def _message(self) -> str:
        """The library is asked only now, because its message function can fail in the same way."""
        try:
            message = self._describe(int(self.status)) if self._describe else None
        except (StatusError, RuntimeError, OverflowError):
            return ""
        if isinstance(message, tuple):  # from a classic function
            message = message[-1] and message[-1].decode(errors="replace")
        return str(message or "")

    def __str__(self) -> str:
        code, name, message = int(self.status), getattr(self.status, "name", ""), self._message()
        if self._format and message:
            return self._format.format(name=name, code=code, message=message)
        text = f"{name} ({code})" if name else f"status {code}"
        only_repeats_name = name and message.isidentifier() and message.endswith(name)
        return f"{text}: {message}" if message and not only_repeats_name else text


class Factory:
    """What a definition's source knows as `make`. The generator passes each method's arguments by position."""

    def __init__(self, module: ModuleType, name: str, layout: object) -> None:
        self.module = module
        self.name = name
        # A capsule with a struct's size, alignment and initializer, which `utils._Block` reads.
        self.layout = layout

    def enum(self, doc: str, members: dict[str, int], flags: bool, value_types: dict[int, str]) -> type:
        """For the keys of attributes, `value_types` names each key's scalar or struct, with "[]" for a list."""
        made = self._enum_class(members, flags)
        for name, value in [("__doc__", doc), ("_value_types", value_types), ("_module", self.module)]:
            type.__setattr__(made, name, value)  # the metaclass's own is slow
        return made

    def _enum_class(self, members: dict[str, int], flags: bool) -> type:
        """The compiled runtime and the pybind11 casters look C values up in the class's `_from_c`."""
        from ._enums import make_enum

        made = make_enum(self.name, self.module.__name__, members, is_flags=flags)
        type.__setattr__(made, "_from_c", _FlagMembers(made) if flags else Members(made._value2member_map_))
        return made  # type: ignore[no-any-return]

    def struct(self, doc: str, c_name: str, size: int, alignment: int, fields: str, number: int = 0) -> type:
        """`make_fields` reads `fields`. `number` is the kind of element, for a struct such as `__half` that is one."""
        # A program that uses no struct does not pay for this import.
        from ._fields import make_fields

        base, kinds = self._struct_parts()
        described = make_fields(self.module, fields, kinds)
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
        return type(self.name, (base,), namespace)

    def _struct_parts(self) -> tuple[type[Struct], Kinds]:
        """Return the base class, and the kinds of field."""
        from ._fields import KINDS
        from ._structs import Struct

        return Struct, KINDS

    def value(self, size: int, field: str) -> object:
        """Return a constant from the header, which the layout's initializer writes. It is read as that one field."""
        kind: Any = self.struct("", self.name, size, 1, field)
        holder = utils._array(kind, 1)
        return getattr(kind.from_ptr(holder._address, readonly=True, owner=holder), self.name)

    def exception(
        self,
        doc: str,
        status_type: str,
        message_function: str,
        subclasses: dict[int, str] | None = None,
        text: str = "",
    ) -> type:
        """Either name is "" if the library has no such thing."""
        namespace = {
            "__doc__": doc,
            "__module__": self.module.__name__,
            "_forms": getattr(self.module, status_type)._from_c if status_type else Members(),
            "_describe": getattr(self.module, message_function, None),
            "_module": self.module,
            "_subclasses": subclasses,
            "_format": text,
        }
        return type(self.name, (StatusError,), namespace)

    def subclass(self, base: str, status: str) -> type:
        namespace = {"__doc__": f"A function returned {status}.", "__module__": self.module.__name__}
        return type(self.name, (getattr(self.module, base),), {**namespace, "_subclasses": None})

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

    def _exported(self, function: Any) -> Callable[[Any], Any]:
        function.__module__ = self.module.__name__
        function.__name__ = function.__qualname__ = self.name
        return function  # type: ignore[no-any-return]


class NvidiaFactory(Factory):
    def _struct_parts(self) -> tuple[type[Struct], Kinds]:
        from ._numpy_fields import KINDS

        return super()._struct_parts()[0], KINDS


def _value_type(keys: Any, key: int) -> str:
    if key not in keys._value_types:
        raise ValueError(f"the type of {keys._from_c[key]!r} is not known; pass a buffer for the value")
    return str(keys._value_types[key])


def _described(keys: Any, name: str) -> tuple[int, type | None, int, bool]:
    item = name.removesuffix("[]")
    if item in CODES:
        return CODES[item], None, SIZES[item], item != name
    kind = getattr(keys._module, item)
    return getattr(kind, "_scalar", CODES["record"]), kind, kind._size, item != name


def attribute_type(keys: Any, key: int) -> tuple[int, type | None, int, bool]:
    """Return the scalar code of an attribute's value, its class or None, its size, and whether it is a list."""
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
    structs = utils._array(kind, len(items))
    for index, item in enumerate(items):
        structs[index] = item
    return structs
