"""The helpers that other packages expect beside the bindings."""

import os
import re
import warnings
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from . import driver, nvvm
from ._internal._classic import Handle
from ._internal.utils import NotSupportedError

# The first CUDA release that loads each version of PTX, as major * 10 + minor.
_FIRST_CUDA = {
    "1.0": 10, "1.1": 11, "1.2": 20, "1.3": 21, "1.4": 22, "2.0": 30, "2.1": 31, "2.2": 32, "2.3": 40,
    "3.0": 41, "3.1": 50, "3.2": 55, "4.0": 60, "4.1": 65, "4.2": 70, "4.3": 75, "5.0": 80, "6.0": 90,
    "6.1": 91, "6.2": 92, "6.3": 100, "6.4": 101, "6.5": 102, "7.0": 110, "7.1": 111, "7.2": 112, "7.3": 113,
    "7.4": 114, "7.5": 115, "7.6": 116, "7.7": 117, "7.8": 118, "8.0": 120, "8.1": 121, "8.2": 122, "8.3": 123,
    "8.4": 124, "8.5": 125, "8.6": 127, "8.7": 128, "8.8": 129, "9.0": 130, "9.1": 131, "9.2": 132, "9.3": 133,
    "9.4": 134, "9.5": 135,
}  # fmt: skip
_EMPTY_KERNEL = """
target triple = "nvptx64-nvidia-cuda"
target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
define void @empty() {{
  ret void
}}
!nvvmir.version = !{{!0}}
!0 = !{{i32 {}, i32 {}, i32 {}, i32 {}}}
"""
_handle_getters: dict[type, Callable[[Any], int]] = {}


def _add_cuda_native_handle_getter(kind: type, getter: Callable[[Any], int]) -> None:
    _handle_getters[kind] = getter


def get_cuda_native_handle(obj: Any) -> int:
    """Return the address that a handle stands for."""
    if isinstance(obj, Handle):
        return int(obj)
    if type(obj) not in _handle_getters:
        raise TypeError(f"{type(obj)} is no CUDA handle")
    return _handle_getters[type(obj)](obj)


def envvar_bool(name: str, default: bool = False) -> bool:
    """Read a variable that is a switch. Any word but one for "no" turns it on."""
    value = os.environ.get(name, "").strip().lower()
    return not re.fullmatch(r"false|no|off|[-+]?0+", value) if value else default


def get_ptx_ver(ptx: str) -> str:
    """Return the version that PTX source states, such as "8.8"."""
    if stated := re.search(r"\.version\s+(\d+\.\d+)", ptx):
        return stated[1]
    raise ValueError("this has no .version directive, so it is no PTX")


def get_minimal_required_cuda_ver_from_ptx_ver(ptx_version: str) -> int:
    """Return the first CUDA release that loads this version of PTX, such as 12090."""
    if ptx_version not in _FIRST_CUDA:
        raise ValueError(f"PTX {ptx_version} is not known")
    major, minor = divmod(_FIRST_CUDA[ptx_version], 10)
    return 1000 * major + 10 * minor


def check_nvvm_compiler_options(options: Sequence[str]) -> bool:
    """Return whether there is an NVVM that compiles with these options."""
    try:
        program = nvvm.create_program()
    except NotSupportedError:
        return False
    try:
        source = _EMPTY_KERNEL.format(*nvvm.ir_version()).encode()
        nvvm.add_module_to_program(program, source, len(source), "empty.ll")
        nvvm.compile_program(program, len(options), list(options))
    except nvvm.nvvmError as error:
        if error.status != nvvm.Result.ERROR_INVALID_OPTION:
            raise
        return False
    finally:
        nvvm.destroy_program(program)
    return True


@cache
def warn_if_cuda_major_version_mismatch() -> None:
    """Warn, once, if the driver is of an older CUDA major than the bindings."""
    if envvar_bool("CUDA_PYTHON_DISABLE_MAJOR_VERSION_WARNING"):
        return
    status, supported = driver.cuDriverGetVersion()
    if status:
        raise RuntimeError(f"the driver does not tell its version: {status}")
    if supported // 1000 < driver.CUDA_VERSION // 1000:
        message = f"the bindings are for CUDA {driver.CUDA_VERSION // 1000}, and the driver for {supported // 1000}"
        warnings.warn(message, UserWarning, stacklevel=2)
