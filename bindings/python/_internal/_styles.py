"""Has each definition of a module made by the factory of the module's style."""

from __future__ import annotations

from ._definitions import Factory, NvidiaFactory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType


def factory_of(style: int) -> type[Factory]:
    """`style` is a value of `Style` in tables.h."""
    pythonic, nvidia = 0, 1
    if style in (pythonic, nvidia):
        return Factory if style == pythonic else NvidiaFactory
    from ._classic import ClassicFactory

    return ClassicFactory


def define(module: ModuleType, name: str, source: str, layout: object, style: int) -> object:
    """The compiled runtime calls this, and keeps the result."""
    return eval(source, {"make": factory_of(style)(module, name, layout)})
