"""The functions that `cuda.bindings.cufile` calls in its own way; see `_additions.attach_supplement`."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

generated: Any = None  # the generated module, once it has asked for this one
ADDED: list[str] = []


def readv(fh: int, iov: Any, file_offset: int, flags: int) -> Any:
    """Read into each buffer of an array of IOVec, and return the bytes read."""
    return generated._readv(fh, iov, len(iov), file_offset, flags)


def writev(fh: int, iov: Any, file_offset: int, flags: int) -> Any:
    """Write each buffer of an array of IOVec, and return the bytes written."""
    return generated._writev(fh, iov, len(iov), file_offset, flags)


def batch_io_get_status(batch_idp: int, min_nr: int, nr: int, iocbp: Any, timeout: Any) -> None:
    """Wait for events. `nr` is the address of the room in `iocbp`, and receives their number."""
    import ctypes

    count = ctypes.c_uint.from_address(nr)
    count.value = generated._batch_io_get_status(batch_idp, min_nr, count.value, iocbp, timeout)


def get_parameter_string(param: int, len: int) -> Any:
    """Return a setting of at most that length."""
    return generated._get_parameter_string(param, len=len)
