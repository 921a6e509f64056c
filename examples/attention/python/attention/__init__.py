"""A project shaped like an attention library: generated instantiations, a group for one GPU, and features."""

import ctypes

from .bindings import FEATURES, built_file, flash

__all__ = ["FEATURES", "blocks_for", "flash"]
__version__ = "2.1"


def blocks_for(length: int, heads: int) -> int:
    """The blocks of threads that a forward pass takes."""
    return int(ctypes.CDLL(built_file("attention/libplanner.so")).planner_blocks(length, heads))
