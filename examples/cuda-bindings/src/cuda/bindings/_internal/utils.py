"""The exceptions that other packages catch."""

from cuda import pathfinder

from . import _runtime


class DynamicLibNotFoundError(_runtime.LibraryNotFoundError, pathfinder.DynamicLibNotFoundError):
    """A library is missing. The loader raises this in the place of its first base."""


_runtime.LibraryNotFoundError = NotSupportedError = DynamicLibNotFoundError
FunctionNotFoundError = _runtime.FunctionNotFoundError
