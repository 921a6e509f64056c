"""Picks one CUDA major for the process, in a wheel that has builds for several.

Such a wheel's `_build.py` calls `choose` with what the catalogue knew when the wheel was made.
"""

from __future__ import annotations

import importlib.machinery
import importlib.util
import os
import re
import sys

_PACKAGE = __name__.rsplit(".", 2)[0]
_FOLDER = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))


def _loaded(telling_sonames: dict[str, int]) -> set[int]:
    if sys.platform == "win32":
        import ctypes

        handle_of = ctypes.WinDLL("kernel32").GetModuleHandleW
        handle_of.restype = ctypes.c_void_p
        return {major for soname, major in telling_sonames.items() if handle_of(soname)}
    with open("/proc/self/maps", errors="replace") as maps:
        mapped = maps.read()
    # A file's name is its soname, often with more of the version after a dot.
    return {major for soname, major in telling_sonames.items() if re.search(rf"/{re.escape(soname)}(?!\d)", mapped)}


def _installed() -> set[int]:
    """By NVIDIA's wheels, or by the conda environment."""
    folders = [os.path.join(entry, part) for entry in sys.path for part in ("", "nvidia")]
    folders.append(os.path.join(sys.prefix, "conda-meta"))
    names = "\n".join(name for folder in folders if os.path.isdir(folder) for name in os.listdir(folder))
    return set(map(int, re.findall(r"^(?:nvidia_\w+_cu|cu|cuda-version-)(\d\d)\b", names, re.M)))


def _of_toolkit() -> set[int]:
    """On Windows, the installer of a toolkit sets CUDA_PATH to a folder such as CUDA\\v12.9."""
    named = re.search(r"\bv(\d\d)\.\d+\W*$", os.environ.get("CUDA_PATH", ""))
    return {int(named[1])} if named and sys.platform == "win32" else set()


def _supported_by_driver(soname: str, version_function: str) -> set[int]:
    import ctypes

    # As in 12040 for 12.4.
    version = ctypes.c_int()
    try:
        ctypes.CDLL(soname)[version_function](ctypes.byref(version))
    except OSError:
        return set()
    return set(range(version.value // 1000 + 1))


def choose(
    majors: list[int], *, telling_sonames: dict[str, int], driver_soname: str, driver_version_function: str
) -> int:
    """Each kind of evidence narrows the majors, which start with the current line.

    `telling_sonames` has the libraries that belong to one major alone.
    """
    if named := os.environ.get("ORCHESTRATE_CUDA"):
        if named not in map(str, majors):
            raise ImportError(f"ORCHESTRATE_CUDA is {named!r}, but {_PACKAGE} has builds for {majors} only")
        return int(named)
    if len(majors) > 1:
        majors = _narrowed(majors, _loaded(telling_sonames))
    if len(majors) > 1:
        majors = _narrowed(majors, _installed() or _of_toolkit())
    if len(majors) > 1:
        majors = _narrowed(majors, _supported_by_driver(driver_soname, driver_version_function))
    return majors[0]


def _narrowed(majors: list[int], shown: set[int]) -> list[int]:
    """Evidence that fits none of the majors counts for nothing."""
    return [major for major in majors if major in shown] or majors


def _place(major: int, module: str) -> str:
    return os.path.join(_FOLDER, f"_cu{major}", *module.split("."))


def facts_of(major: int) -> tuple[str, dict[str, list[str]]]:
    """Return the folder of that build's bundled libraries, and what each of them needs."""
    path = _place(major, f"{_PACKAGE}._internal._build") + ".py"
    facts: dict[str, object] = {"__file__": path}
    with open(path, "rb") as file:
        exec(file.read(), facts)
    return facts["BUNDLED_FOLDER"], facts["BUNDLED_NEEDS"]  # type: ignore[return-value]


def load(name: str) -> None:
    """Put the chosen build of a compiled module in the place of the module that calls this."""
    from ._build import CUDA_MAJOR

    spec = importlib.machinery.PathFinder.find_spec(name, [os.path.dirname(_place(CUDA_MAJOR, name))])
    if not spec or not spec.loader:
        raise ImportError(f"{name} is not part of the build for CUDA {CUDA_MAJOR}", name=name)
    sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[name])
