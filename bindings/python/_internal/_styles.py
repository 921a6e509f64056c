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


def _members(text: str) -> dict[str, int]:
    """The text has each member's name and then its value."""
    words = text.split()
    return dict(zip(words[::2], map(int, words[1::2]), strict=True))


def _value_types(text: str) -> dict[int, str]:
    """The text has each key's value and then the name of its type."""
    words = text.split()
    return dict(zip(map(int, words[::2]), words[1::2], strict=True))


def define(module: ModuleType, name: str, source: str, layout: object, style: int) -> object:
    """The compiled runtime calls this, and keeps the result.

    The first line of the source is another name of the module, or an expression. For the many enums and structs it is
    instead a row of values between tabs, which is far quicker to split than to compile. The further lines are then
    their help.
    """
    line, _, doc = source.partition("\n")
    if line.isidentifier():
        return getattr(module, line)
    if line.isdecimal():  # as most constants are
        return int(line)
    factory = factory_of(style)(module, name, layout)
    match line.split("\t"):
        case ["enum", members, kind, value_types]:
            return factory.enum(doc, _members(members), kind == "flags", _value_types(value_types))
        case ["struct", c_name, size, alignment, fields, number]:
            return factory.struct(doc, c_name, int(size), int(alignment), fields, int(number))
    return eval(line, {"make": factory})
