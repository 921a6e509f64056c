"""Python callables as C function pointers: how long they last, and what they return.

C is given the address of a trampoline, which callbacks.h makes. Trampolines are all alike and are never unmapped, so
a callback is freed by forgetting which callable its address stands for.
"""

from __future__ import annotations

import atexit
import operator
import struct
import sys
import time
from _weakref import proxy  # `weakref` is slow to import
from collections import deque
from functools import cache

from . import utils
from ._scalars import CODES, FORMATS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, SupportsInt

    # What a trampoline calls, and the scalar codes of its result and then of its parameters.
    Entry = tuple[Callable[..., Any], bytes]

# How long the end of Python waits for callbacks that are running on other threads.
_GRACE_SECONDS = 2
# A trampoline rests behind this many others before it is used again, so that a library that calls one too late
# is told so, and does not reach another callable.
_RESTING = 1024

_entries: dict[int, Entry] = {}
_unused: deque[int] = deque()
# By callable and description. C may call these at any time.
_permanent: dict[tuple[object, str], _Callback] = {}


def _find(address: int) -> Entry:
    try:
        return _entries[address]
    except KeyError:
        raise RuntimeError("a callback was called after its end; see its lifetime under `callbacks`") from None


def _take_trampoline() -> int:
    _Ending.watch()
    while len(_unused) <= _RESTING:
        # A strong reference from C would keep each callable's globals from being finalised when Python ends.
        _unused.extend(range(*utils._make_trampolines(proxy(_find))))
    return _unused.popleft()


def _result_converter(scalar: str) -> Callable[[Any], Any]:
    """Return a function from what the callable returns to a number that the runtime takes for that scalar."""
    if scalar == "none":
        return lambda _: None
    if scalar == "bool":
        return bool
    if scalar.startswith("float"):
        return lambda value: value or 0
    bits = 8 * struct.calcsize(FORMATS[scalar])
    least = -(2 ** (bits - 1)) if scalar.startswith("int") and scalar != "intp" else 0

    def to_integer(value: Any) -> int:
        number = utils._handle(value) if scalar == "intp" and not hasattr(value, "__index__") else value or 0
        number = operator.index(number)
        # As in C, -1 will do for an unsigned result, and 0xffffffff for an int.
        if not -(2 ** (bits - 1)) <= number < 2**bits:
            raise OverflowError(f"a callback returned {number}, which does not fit its {bits} bits")
        return int((number - least) % 2**bits + least)

    return to_integer


class _Callback:
    """`int()` gives the address for C. `holds` lives as long as this object."""

    __slots__ = ("address", "holds")

    def __init__(self, address: int, holds: object = None) -> None:
        self.address = address
        self.holds = holds

    def __int__(self) -> int:
        return self.address


class _Lease:
    """Frees a callback when it is itself freed."""

    def __init__(self, address: int) -> None:
        self.address = address

    # The default arguments outlast the module's globals when Python ends.
    def __del__(self, entries: dict[int, Entry] = _entries, unused: deque[int] = _unused) -> None:
        del entries[self.address]
        unused.append(self.address)


@cache
def _read(description: str) -> tuple[str, Callable[[Any], Any], bytes]:
    """Return the lifetime, the result's converter, and the scalar codes."""
    lifetime, result, *parameters = description.split()
    if result == "string":
        result = "intp"  # nothing would keep a returned string alive, so the callable returns an address
    return lifetime, _result_converter(result), bytes(CODES[scalar] for scalar in (result, *parameters))


def _wrap(function: Callable[..., Any], description: str) -> _Callback:
    lifetime, convert, codes = _read(description)
    address = _take_trampoline()

    if lifetime != "once":
        _entries[address] = (lambda *values: convert(function(*values)), codes)
        return _Callback(address, _Lease(address) if lifetime == "call" else function)

    # Whichever comes first takes this: the one call, or the failure of the function that was to arrange it.
    pending = [function]

    def run_once(*values: Any) -> Any:
        target = pending.pop()
        del _entries[address]
        _unused.append(address)
        return convert(target(*values))

    def abandon() -> None:
        try:
            pending.pop()
        except IndexError:
            return
        del _entries[address]  # never used again, in case the library calls it in spite of its failure

    _entries[address] = (run_once, codes)
    return _Callback(address, utils._call_if_released_by_error(abandon))


def _ctypes_address(value: object) -> int | None:
    ctypes = sys.modules.get("ctypes")
    if ctypes and isinstance(value, ctypes._CFuncPtr | ctypes.c_void_p):
        # Not `ctypes.cast`, which would put the object in a reference cycle.
        return int(ctypes.c_size_t.from_address(ctypes.addressof(value)).value)
    return None


def callback(function: Any, description: str) -> SupportsInt:
    """Wrap a callable. The caller holds the result until the C function has returned.

    The description is words: the lifetime, the result's scalar, and each parameter's, as in "call int32 string intp".
    The lifetime "call" ends when the caller lets go. "once" ends when it has run, or if the caller lets go with an
    exception on its way. "forever" does not end.
    """
    lifetime, _, _ = _read(description)
    if (address := _ctypes_address(function)) is not None:
        made = _Callback(address, function)
        if lifetime != "call":  # nothing tells when C has finished with it
            _permanent[id(function), description] = made
        return made
    if not callable(function):
        raise TypeError(f"expected a callable, an address or None, not {type(function).__name__}")
    if lifetime != "forever":
        return _wrap(function, description)
    # Equal callables, such as one bound method taken twice, share a trampoline.
    try:
        key: tuple[object, str] = (function, description)
        hash(key)
    except TypeError:
        key = (id(function), description)
    return _permanent.get(key) or _permanent.setdefault(key, _wrap(function, description))


class _Ending:
    """Stops callbacks from other threads just before Python stops letting such threads in.

    Exit handlers may still wait for callbacks. `atexit` lets go of its handlers once the last has run, so the work is
    done when this one is freed, not when it is called.
    """

    is_watching = False

    @classmethod
    def watch(cls) -> None:
        if not cls.is_watching:
            cls.is_watching = True
            atexit.register(cls())

    def __call__(self) -> None:
        pass

    def __del__(self) -> None:
        # Python code is at work, so this is not the end: multiprocessing clears the handlers in a forked child.
        if sys._getframe().f_back:
            type(self).is_watching = False
            return
        deadline = time.monotonic() + _GRACE_SECONDS
        while utils._stop_callbacks() and time.monotonic() < deadline:
            time.sleep(0.001)
