"""The release of the headers. Other packages read it here, and ask for a late enough patch of it."""

from .driver import CUDA_VERSION as _RELEASE

__version_tuple__ = (_RELEASE // 1000, _RELEASE % 1000 // 10, 99)
__version__ = ".".join(map(str, __version_tuple__))
