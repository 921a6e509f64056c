"""Controls a library made by `orchestrate stub`: what it was called with, and what it answers.

cublas = StandIn("stand-ins/libcublas.so.13").activate("cublas")
cublas.returns("cublasCreate", handle=7)
assert acme.bindings.cublas.create() == 7
assert cublas.calls[-1].name == "cublasCreate"
"""

from __future__ import annotations

import ctypes
import json
import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

# By the names that a stand-in's list of functions has for scalars. The others are "none" and "record".
_TYPES: dict[str, Any] = {
    "bool": ctypes.c_bool,
    "float32": ctypes.c_float,
    "float64": ctypes.c_double,
    "intp": ctypes.c_size_t,
    "string": ctypes.c_char_p,
    **{f"{sign}int{bits}": getattr(ctypes, f"c_{sign}int{bits}") for sign in ("", "u") for bits in (8, 16, 32, 64)},
}
# `orchestrate_stand_in_hook` in stand_in.h: the function's index, each argument's address, and the result's.
_Hook = ctypes.CFUNCTYPE(None, ctypes.c_int, ctypes.POINTER(ctypes.c_size_t), ctypes.c_size_t)
# What the bindings put where they expect the answer to a question of their own: `unanswered` in the runtime.
_UNANSWERED = -(2**31)


@dataclass
class Call:
    """One call. Pointers are addresses, and strings and structs passed by value are bytes."""

    name: str
    symbol: str
    arguments: dict[str, Any]
    _function: dict[str, Any]
    # The controller's list, which keeps alive the strings that C was given pointers to.
    _strings: list[bytes]

    # The caller's memory is valid only while a handler runs.

    def read(self, parameter: str, count: int = 1) -> list[Any]:
        """Return the values behind a pointer."""
        return list((_TYPES[self._pointee(parameter)] * count).from_address(self.arguments[parameter]))

    def read_bytes(self, parameter: str, size: int) -> bytes:
        return ctypes.string_at(self.arguments[parameter], size)

    def write(self, parameter: str, value: Any) -> None:
        """Store a value, a list of values, or bytes behind a pointer, unless it is null."""
        kind, address = self._pointee(parameter), self.arguments[parameter]
        if not address:
            return
        items = value if isinstance(value, list) else [value]
        for item in items:
            address += self._store(address, kind, item)

    def _store(self, address: int, kind: str, value: Any) -> int:
        """Write one value, and return its size."""
        if kind == "string":
            if isinstance(value, str):
                value = value.encode()
            self._strings.append(value)
        if kind == "string" or isinstance(value, int | float):
            value = _TYPES[kind](value)
        data = bytes(value)
        ctypes.memmove(address, data, len(data))
        return len(data)

    def _pointee(self, parameter: str) -> str:
        return str(next(entry["pointee"] for entry in self._function["parameters"] if entry["name"] == parameter))


def _read_argument(parameter: dict[str, Any], address: int) -> Any:
    if parameter["type"] == "record":
        return ctypes.string_at(address, parameter["size"])
    return _TYPES[parameter["type"]].from_address(address).value


def _is_own_question(call: Call) -> bool:
    """Whether the bindings ask for the pointer mode, to check the arguments of another call."""
    if not call._function.get("tells_pointer_mode"):
        return False
    mode = list(call.arguments.values())[-1]
    return bool(mode) and ctypes.c_int32.from_address(mode).value == _UNANSWERED


class StandIn:
    """Takes over the library at `path` from any earlier controller."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = os.path.abspath(path)
        self.calls: list[Call] = []
        self._handlers: dict[str, Callable[[Call], Any]] = {}
        self._strings: list[bytes] = []
        library = ctypes.CDLL(self.path)
        library.orchestrate_stand_in_functions.restype = ctypes.c_char_p
        self.functions: list[dict[str, Any]] = json.loads(library.orchestrate_stand_in_functions())
        self._hook = _Hook(self._receive)
        self._slot = ctypes.c_void_p.in_dll(library, "orchestrate_stand_in_hook")
        self._slot.value = ctypes.cast(self._hook, ctypes.c_void_p).value
        _active[self.path] = self

    def activate(self, library: str) -> Self:
        """Make the bindings of that name load this file. Do it before their first call."""
        os.environ[f"ORCHESTRATE_LIBRARY_{library.upper()}"] = self.path
        return self

    def on(self, function: str, handler: Callable[[Call], Any]) -> None:
        """Run `handler` inside each call. What it returns, unless None, is the C result."""
        if all(entry["name"] != function for entry in self.functions):
            raise KeyError(f"{self.path} has no function {function}")
        self._handlers[function] = handler

    def returns(self, function: str, result: Any = None, /, **outputs: Any) -> None:
        """Have each call return `result`, and write `outputs` to the parameters of those C names."""

        def handler(call: Call) -> Any:
            for parameter, value in outputs.items():
                call.write(parameter, value)
            return result

        self.on(function, handler)

    def reset(self) -> None:
        self.calls.clear()
        self._handlers.clear()

    def _receive(self, index: int, addresses: Any, result_address: int) -> None:
        function = self.functions[index]
        arguments = {
            parameter["name"]: _read_argument(parameter, addresses[position])
            for position, parameter in enumerate(function["parameters"])
        }
        call = Call(
            name=function["name"],
            symbol=function["symbol"],
            arguments=arguments,
            _function=function,
            _strings=self._strings,
        )
        if not _is_own_question(call):
            self.calls.append(call)
        if call.name not in self._handlers:
            return
        result = self._handlers[call.name](call)
        if result is not None and function["result"]["type"] != "none":
            call._store(result_address, function["result"]["type"], result)


# A library holds its hook's address for good, so the controller that set it last must stay.
_active: dict[str, StandIn] = {}
