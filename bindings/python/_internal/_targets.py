"""Keeps alive what the pointer fields of structs point to.

A target must last as long as the memory that holds the pointer, which can be longer than any struct that views it.
Structs are also copied as plain bytes, so targets can be found by their address too.
"""

from __future__ import annotations

import sys
from _weakref import ref  # `weakref` is slow to import

from . import utils

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    # The targets of one piece of memory, by the address of the pointer.
    Kept = dict[int, "Target"]

# For each address that a pointer field keeps alive, the first target to have it.
known_targets: dict[int, ref[Target]] = {}


class Target:
    """What a pointer was set to. `size` is its bytes, or -1 if they are not known."""

    __slots__ = ("__weakref__", "address", "first", "has_other_sizes", "is_private", "pin", "size", "value")

    def __init__(self, address: int, value: object, size: int = -1) -> None:
        self.address = address
        self.value = value
        self.size = size
        # What holds the memory in place.
        self.pin = value
        # Whether it is a copy, of a string or a sequence, that the program has no reference to.
        self.is_private = False
        self.has_other_sizes = False
        # Holding the first target keeps the address known for as long as any has it.
        self.first = _first_at(address) if size > 0 else None
        if self.first:
            self.first.has_other_sizes |= self.first.size != size
        elif size > 0:
            known_targets[address] = ref(self)

    # The default argument outlasts the module's globals when Python ends.
    def __del__(self, known: dict[int, ref[Target]] = known_targets) -> None:
        entry = known.get(self.address)
        if entry and entry() in (None, self):
            known.pop(self.address, None)

    @classmethod
    def of(cls, value: Any, *, is_private: bool = False) -> Target:
        address, size, _ = utils._region(value)
        target = cls(address, value, size)
        target.is_private = is_private
        if size > 0:
            # An export stops the buffer from being resized under the pointer.
            view = _export(value)
            target.pin = value if view is None else view
        return target

    def room(self) -> int | None:
        """Return the bytes up to the end of the whole memory, of which the target may be a part, if that is known."""
        if self.is_private:
            return self.size
        whole = _export(_owner_of(self.pin)) if self.size >= 0 else None
        if whole is None or not whole.contiguous:
            return None
        start = utils._region(whole)[0]
        return start + whole.nbytes - self.address if start <= self.address <= start + whole.nbytes else None

    def is_mere_address(self) -> bool:
        """Whether the object only wraps a number, as a NumPy integer or `ctypes.c_void_p(4096)` does."""
        if not self.address:
            return True
        is_bare_ctypes_pointer = not callable(self.value) and not getattr(self.value, "_objects", True)
        return self.size < 0 and (hasattr(self.value, "__index__") or is_bare_ctypes_pointer)

    def for_pickle(self, pointer: str) -> tuple[object, bool]:
        """Return the first arguments of `target_from_pickle`. `pointer` names the field, for the error."""
        is_whole = self.room() == self.size and not isinstance(self.value, memoryview)
        if self.is_private or (is_whole and (view := _export(self.value)) is not None and view.contiguous):
            return self.value, self.is_private
        from pickle import PicklingError

        raise PicklingError(
            f"{pointer} points to something that cannot travel with it, as only strings, sequences, and whole "
            "structs or host arrays can; set it to None before pickling, and set it again after loading"
        )


def _export(value: Any) -> memoryview | None:
    try:
        return memoryview(value)
    except (TypeError, ValueError, BufferError):
        return None


def _first_at(address: int) -> Target | None:
    entry = known_targets.get(address)
    return entry() if entry else None


def find_target(address: int) -> Target | None:
    """Return what some pointer field keeps alive at an address."""
    first = _first_at(address)
    if first and first.has_other_sizes:  # nothing tells which of them is meant
        return Target(address, first)
    return first


def current_target(kept: Target | None, address: int) -> Target | None:
    """Return the target of a pointer that was last set to `kept`. C, NumPy or a union may have changed it since."""
    return kept if kept and kept.address == address else find_target(address)


def target_from_pickle(value: Any, is_private: bool, old_address: int) -> Target:
    # Sharing a private copy that is still there leaves the loaded struct equal to the one that was saved.
    old = find_target(old_address)
    if is_private and old and old.is_private and _export(old.value) == memoryview(value):
        return old
    return Target.of(value, is_private=is_private)


def _owner_of(view: Any) -> Any:
    """Return the object whose end frees the memory that `view` shows, or None if that is not known."""
    while True:
        if isinstance(view, utils._Block):
            if (lender := view.__lender__) is not None:
                view = lender
            elif hasattr(view, "_owner"):
                view = view._owner
            else:
                return view
        elif isinstance(view, memoryview):
            view = view.obj
        elif not getattr(getattr(view, "flags", None), "owndata", True):  # a view of NumPy's
            view = view.base
            if not hasattr(view, "flags") and _export(view) is None:  # a tensor, say, which may be one view of many
                return None
        elif not getattr(view, "_b_needsfree_", True):  # a view of ctypes'
            view = view._b_base_
        else:
            return view


# For memory of no known owner. Only setting such a pointer again lets go of its target.
_kept_by_nobody: Kept = {}
# By the owner's id: a weak reference to it, and its targets.
_kept_by_buffers: dict[int, tuple[object, Kept]] = {}


class _StrongOwners:
    """The targets of owners that allow no weak reference, as bytearray does not.

    They are held until nothing else refers to them, which is looked at when their number has doubled, and at each
    full garbage collection.
    """

    def __init__(self) -> None:
        self.entries: dict[int, tuple[object, Kept]] = {}
        self.sweep_at = 0

    def add(self, owner: object) -> Kept:
        import gc

        if self.on_collection not in gc.callbacks:
            gc.callbacks.append(self.on_collection)
        if len(self.entries) >= self.sweep_at:
            self.sweep()
        return self.entries.setdefault(id(owner), (owner, {}))[1]

    def on_collection(self, phase: str, details: dict[str, int]) -> None:
        if phase == "stop" and details["generation"] == 2:
            self.sweep()

    def sweep(self) -> None:
        unused = (bytearray(),)
        for key, entry in self.entries.copy().items():
            if sys.getrefcount(entry[0]) == sys.getrefcount(unused[0]):
                self.entries.pop(key, None)
        self.sweep_at = 2 * len(self.entries)


_strong_owners = _StrongOwners()


def kept_by(structs: utils._Block, *, to_add: bool = False) -> Kept:
    """Return the targets of the memory that structs lie in. Without `to_add`, an empty result may be a temporary."""
    owner = _owner_of(structs)
    if owner is None:
        return _kept_by_nobody
    if isinstance(owner, utils._Block):
        holder: Any = owner
        if to_add:
            utils._expect_references(owner)
            if not hasattr(owner, "_kept"):  # the runtime made it, for a result
                holder._kept = {}
        return getattr(owner, "_kept", {})
    key = id(owner)
    if entry := _kept_by_buffers.get(key) or _strong_owners.entries.get(key):
        return entry[1]
    if not to_add:
        return {}
    forget = _kept_by_buffers.pop
    try:
        watcher = ref(owner, lambda _: forget(key, None))
    except TypeError:
        return _strong_owners.add(owner)
    return _kept_by_buffers.setdefault(key, (watcher, {}))[1]
