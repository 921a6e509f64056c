"""The fields that the `nvidia` style reads as NumPy arrays, as NVIDIA's own classes do."""

from __future__ import annotations

from . import _fields
from ._scalars import FORMATS
from ._structs import Struct, address_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Numbers(_fields._Array):
    def get(self, owner: Struct) -> Any:
        import numpy as np

        view = super().get(owner)
        return view if self.scalar == "record" else np.asarray(view)


class _Bytes(_fields._Bytes):
    def get(self, owner: Struct) -> Any:
        import numpy as np

        return np.asarray(self.memory(owner))


class _Items(_fields._PointerArray):
    """Reads as a view of what it points to."""

    def descriptor(self) -> object:
        as_address: Any = super().descriptor()
        return property(self.get, as_address.__set__)

    def get(self, owner: Struct) -> Any:
        count, capacity = getattr(owner, self.count_field), self.capacity(owner)
        length = count if capacity is None else min(count, capacity)
        if length <= 0 or not address_at(owner, self.offset):
            return []
        items: Any = self.view_of_items(owner, length)
        if self.scalar == "record":
            return items
        import numpy as np

        return np.frombuffer(items, FORMATS[self.scalar])


KINDS: _fields.Kinds = {**_fields.KINDS, "array": _Numbers, "bytes": _Bytes, "pointer_array": _Items}
