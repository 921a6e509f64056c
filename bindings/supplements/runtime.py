"""The functions of the classic runtime module that no rule can describe; see `_additions.attach_supplement`."""

from __future__ import annotations

# A build puts this file beside those of bindings/python/_internal.
from ._classic_results import read_attributes, with_iterator, with_lists  # type: ignore[import-not-found]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

generated: Any = None  # the generated module, once it has asked for this one
ADDED: list[str] = []


def cudaMemRangeGetAttributes(
    dataSizes: Sequence[int], attributes: Sequence[int], numAttributes: int, devPtr: Any, count: int
) -> Any:
    """Return the status, and a list with the value of each attribute of a range of managed memory."""
    return read_attributes(
        generated.cudaMemRangeAttribute,
        attributes,
        dataSizes,
        lambda data: generated._cudaMemRangeGetAttributes(data, dataSizes, attributes, numAttributes, devPtr, count),
    )


def cudaStreamGetCaptureInfo(stream: Any) -> Any:
    """Return the status, the capture's status, id and graph, its dependencies, in CUDA 13 their edges, and how many."""
    return with_lists(
        generated._cudaStreamGetCaptureInfo(stream),
        generated.cudaGraphNode_t,
        getattr(generated, "cudaGraphEdgeData", None),
    )


def cudaStreamGetCaptureInfo_v3(stream: Any) -> Any:
    """Return what cudaStreamGetCaptureInfo does in CUDA 13."""
    answer = generated._cudaStreamGetCaptureInfo_v3(stream)
    return with_lists(answer, generated.cudaGraphNode_t, generated.cudaGraphEdgeData)


def cudaGraphMemFreeNodeGetParams(node: Any) -> tuple[Any, Any]:
    """Return the status, and the address that the node frees."""
    status, address = generated._cudaGraphMemFreeNodeGetParams(node)
    return status, address and int.from_bytes(address, "little")


def make_cudaPos(x: int, y: int, z: int) -> Any:
    """Return a cudaPos, with no status."""
    return generated._make_cudaPos(x, y, z)[1]


def make_cudaExtent(w: int, h: int, d: int) -> Any:
    """Return a cudaExtent, with no status."""
    return generated._make_cudaExtent(w, h, d)[1]


def make_cudaPitchedPtr(d: Any, p: int, xsz: int, ysz: int) -> Any:
    """Return a cudaPitchedPtr, with no status."""
    return generated._make_cudaPitchedPtr(d, p, xsz, ysz)[1]


def cudaLogsDumpToFile(iterator: Any, pathToFile: bytes, flags: int) -> Any:
    """Return the status, and the iterator, which has moved on."""
    return with_iterator(generated._cudaLogsDumpToFile, iterator, pathToFile, flags)


def cudaLogsDumpToMemory(iterator: Any, buffer: Any, size: int, flags: int) -> Any:
    """Return the status, and the iterator, which has moved on, and the bytes written."""
    return with_iterator(generated._cudaLogsDumpToMemory, iterator, buffer, size, flags)
