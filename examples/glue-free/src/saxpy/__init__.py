"""Kernels for torch, CuPy and JAX arrays, with no binding code."""

from .bindings import ops

__all__ = ["ops"]
