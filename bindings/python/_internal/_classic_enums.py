"""The enums of the classic style. Programs compare a status with a member after every call, and Python's own enums are
slow to give one.
"""

from __future__ import annotations

from ._definitions import Members

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any, Self


class EnumClass(type):
    """Makes a member of each public attribute that is an int, or an int and its description."""

    __members__: dict[str, Any]
    _from_c: Members

    def __init__(cls, name: str, bases: tuple[type, ...], namespace: dict[str, Any]) -> None:
        super().__init__(name, bases, namespace)
        cls.__members__, cls._from_c = {}, Members()
        for key, stated in namespace.items():
            value, doc = stated if isinstance(stated, tuple) else (stated, None)
            if isinstance(value, int) and not key.startswith("_"):
                if value not in cls._from_c:
                    member: Any = int.__new__(cls, value)  # type: ignore[arg-type]
                    cls._from_c[value] = member
                    vars(member).update(name=key, value=int(value), __doc__=doc)
                cls.__members__[key] = cls._from_c[value]
                setattr(cls, key, cls._from_c[value])

    def __iter__(cls) -> Iterator[Any]:
        return iter(cls._from_c.values())

    def __len__(cls) -> int:
        return len(cls._from_c)

    def __bool__(cls) -> bool:
        return True

    def __contains__(cls, value: object) -> bool:
        return value in cls._from_c

    def __getitem__(cls, name: str) -> Any:
        return cls.__members__[name]

    def __repr__(cls) -> str:
        return f"<enum {cls.__name__!r}>"


class Enum(int, metaclass=EnumClass):
    name: str
    value: int

    def __new__(cls, value: int) -> Self:
        """Return the member with that value."""
        if value not in cls._from_c:
            raise ValueError(f"{value!r} is not a valid {cls.__name__}")
        return cls._from_c[value]  # type: ignore[return-value]

    def __repr__(self) -> str:
        return f"<{type(self).__name__}.{self.name}: {self.value}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.value,)
