"""Makes a library's variables attributes of its module. Each use reads or writes the library's own memory."""

from __future__ import annotations

import sys

from . import utils

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any


class _Variable:
    """The descriptor of one variable, which is used as the one `field` of a struct. A `size` of 0 is not known."""

    def __init__(self, loader: Any, style: int, symbol: str, size: int, is_const: bool, name: str, field: str) -> None:
        self.loader = loader
        self.style = style
        self.symbol = symbol
        self.size = size
        self.is_const = is_const
        self.field = field
        self.name = name
        self.holder_class: Any = None

    def is_available(self) -> bool:
        return bool(self.loader.is_available() and self.loader._address_of(self.symbol))

    def holder(self, module: ModuleType) -> Any:
        """The address is looked up each time, since each thread may have a copy of its own."""
        address = self.loader._address_of(self.symbol)
        if not address:
            raise utils.FunctionNotFoundError(
                f"variable {self.symbol} is not in {self.loader.library_path()}; "
                "it may need a newer version of the library"
            )
        if not self.holder_class:
            from ._styles import factory_of

            self.holder_class = factory_of(self.style)(module, self.name, None).struct(
                "", self.name, self.size or 8, 1, self.field
            )
        if not self.size:
            return self.holder_class.from_buffer(address.to_bytes(8, sys.byteorder))
        return self.holder_class.from_ptr(address, readonly=self.is_const)

    def __get__(self, module: ModuleType | None, _: type | None = None) -> Any:
        return self if module is None else getattr(self.holder(module), self.name)

    def __set__(self, module: ModuleType, value: object) -> None:
        if self.is_const:
            raise AttributeError(f"cannot change {self.name}: it is const, or its size is not known")
        setattr(self.holder(module), self.name, value)


def attach(module: ModuleType, loader: ModuleType, description: str, style: int) -> None:
    """The description has the arguments of each `_Variable` after the first two."""
    variables = [_Variable(loader, style, *row) for row in eval(description, {})]

    def names(self: ModuleType) -> list[str]:
        # Tools such as `help` read all that is listed, and must work without the library.
        return [*vars(self)["__dir__"](), *(variable.name for variable in variables if variable.is_available())]

    namespace = {variable.name: variable for variable in variables}
    module.__class__ = type("module", (type(sys),), {**namespace, "__dir__": names})
