"""These functions become part of the generated module."""

from typing import Any

from .bindings import ops


def negate(x: Any) -> None:
    """Change the sign of each item."""
    ops.scale(x, -1.0)
