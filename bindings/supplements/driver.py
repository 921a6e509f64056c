"""The functions of the classic driver module that no rule can describe; see `_additions.attach_supplement`."""

from __future__ import annotations

# A build puts this file beside those of bindings/python/_internal.
from ._classic_results import read_attributes, with_iterator, with_lists  # type: ignore[import-not-found]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

generated: Any = None  # the generated module, once it has asked for this one
ADDED: list[str] = []


def cuMemRangeGetAttributes(
    dataSizes: Sequence[int], attributes: Sequence[int], numAttributes: int, devPtr: Any, count: int
) -> Any:
    """Return the status, and a list with the value of each attribute of a range of managed memory."""
    return read_attributes(
        generated.CUmem_range_attribute,
        attributes,
        dataSizes,
        lambda data: generated._cuMemRangeGetAttributes(data, dataSizes, attributes, numAttributes, devPtr, count),
    )


def cuStreamGetCaptureInfo(hStream: Any) -> Any:
    """Return the status, the capture's status, id and graph, its dependencies, in CUDA 13 their edges, and how many."""
    return with_lists(
        generated._cuStreamGetCaptureInfo(hStream), generated.CUgraphNode, getattr(generated, "CUgraphEdgeData", None)
    )


def cuStreamGetCaptureInfo_v3(hStream: Any) -> Any:
    """Return what cuStreamGetCaptureInfo does in CUDA 13."""
    return with_lists(generated._cuStreamGetCaptureInfo_v3(hStream), generated.CUgraphNode, generated.CUgraphEdgeData)


def cuPointerGetAttributes(numAttributes: int, attributes: Sequence[int], ptr: Any) -> Any:
    """Return the status, and a list with the value of each attribute of a pointer."""
    return read_attributes(
        generated.CUpointer_attribute,
        attributes,
        [0] * len(attributes),
        lambda data: generated._cuPointerGetAttributes(numAttributes, attributes, data, ptr),
    )


def _coredump_setting(attrib: int) -> tuple[bool, int]:
    """Return whether it is a path, and its size in bytes."""
    name = generated.CUcoredumpSettings(attrib).name
    if name.endswith(("_FILE", "_PIPE")):
        return True, 1024
    return False, 4 if name.endswith("_FLAGS") else 1


def _get_coredump_setting(function: Any, attrib: int) -> tuple[Any, Any]:
    is_path, size = _coredump_setting(attrib)
    memory = bytearray(size)
    status, _ = function(attrib, memory, size)
    if status:
        return status, None
    if is_path:
        return status, bytes(memory).partition(b"\0")[0]
    return status, bool(memory[0]) if size == 1 else int.from_bytes(memory, "little")


def _set_coredump_setting(function: Any, attrib: int, value: Any) -> Any:
    is_path, size = _coredump_setting(attrib)
    memory = bytearray(memoryview(value)) + b"\0" if is_path else bytearray(int(value).to_bytes(size, "little"))
    return function(attrib, memory, len(memory) - is_path)[:1]


def cuCoredumpGetAttribute(attrib: int) -> tuple[Any, Any]:
    """Return the status, and a setting of the current context."""
    return _get_coredump_setting(generated._cuCoredumpGetAttribute, attrib)


def cuCoredumpGetAttributeGlobal(attrib: int) -> tuple[Any, Any]:
    """Return the status, and a setting of the whole process."""
    return _get_coredump_setting(generated._cuCoredumpGetAttributeGlobal, attrib)


def cuCoredumpSetAttribute(attrib: int, value: Any) -> Any:
    """Change a setting of the current context."""
    return _set_coredump_setting(generated._cuCoredumpSetAttribute, attrib, value)


def cuCoredumpSetAttributeGlobal(attrib: int, value: Any) -> Any:
    """Change a setting of the whole process."""
    return _set_coredump_setting(generated._cuCoredumpSetAttributeGlobal, attrib, value)


def cuLogsDumpToFile(iterator: Any, pathToFile: bytes, flags: int) -> Any:
    """Return the status, and the iterator, which has moved on."""
    return with_iterator(generated._cuLogsDumpToFile, iterator, pathToFile, flags)


def cuLogsDumpToMemory(iterator: Any, buffer: Any, size: int, flags: int) -> Any:
    """Return the status, and the iterator, which has moved on, and the bytes written."""
    return with_iterator(generated._cuLogsDumpToMemory, iterator, buffer, size, flags)
