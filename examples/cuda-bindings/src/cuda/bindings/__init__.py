"""Bindings for CUDA with the API of NVIDIA's cuda-bindings. They are not NVIDIA's."""

from ._internal import utils as _errors  # noqa: F401
from ._version import __version__ as __version__
