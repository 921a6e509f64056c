"""Gives a generated module the public names of one of the project's own modules, or of the catalogue's supplement."""

from __future__ import annotations

import importlib

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any


def _public_names(additions: ModuleType) -> list[str]:
    """Its `__all__`, or else the functions and classes that it defines."""
    if hasattr(additions, "__all__"):
        return list(additions.__all__)
    return [
        name
        for name, value in vars(additions).items()
        if not name.startswith("_") and callable(value) and getattr(value, "__module__", None) == additions.__name__
    ]


def _without_private(names: list[str]) -> list[str]:
    return [name for name in names if not name.startswith("_")]


def attach_supplement(module: ModuleType, name: str) -> None:
    """A supplement is imported at the first name that the module lacks. It knows the module as `generated`.

    Most of its functions stand before a private one of the same name, which older headers may not have. `ADDED` lists
    the others.
    """
    generated_attribute, generated_names = module.__getattr__, module.__dir__

    def supplied() -> dict[str, Any]:
        supplement = importlib.import_module(f"{__package__}.{name}")
        vars(supplement)["generated"] = module
        return {
            each: getattr(supplement, each)
            for each in _public_names(supplement)
            if each in supplement.ADDED or hasattr(module, f"_{each}")
        }

    def attribute(wanted: str) -> Any:
        if wanted == "__all__":
            return [*_without_private(generated_attribute(wanted)), *supplied()]
        try:
            return generated_attribute(wanted)
        except AttributeError:
            if wanted.startswith("_") or wanted not in (functions := supplied()):
                raise
        return vars(module).setdefault(wanted, functions[wanted])

    vars(module).update(__getattr__=attribute, __dir__=lambda: [*{*generated_names(), *supplied()}])


def attach(module: ModuleType, additions_name: str) -> None:
    """The two import each other, so the other may not be whole yet. Its names are therefore looked up at each miss."""
    generated_attribute, generated_names = module.__getattr__, module.__dir__
    additions = importlib.import_module(additions_name)

    def added_names() -> list[str]:
        names = _public_names(additions)
        if taken := sorted(set(names).intersection(generated_attribute("__all__"))):
            raise ImportError(
                f"{additions_name} defines {', '.join(taken)}, which {module.__name__} has already; rename it there, "
                "or give the generated one another `name` in its rule"
            )
        return names

    def attribute(name: str) -> Any:
        if name == "__all__":
            return [*_without_private(generated_attribute(name)), *added_names()]
        if name in _public_names(additions) and name in added_names():
            return vars(module).setdefault(name, getattr(additions, name))
        return generated_attribute(name)

    added_names()
    vars(module).update(__getattr__=attribute, __dir__=lambda: [*{*generated_names(), *added_names()}])
