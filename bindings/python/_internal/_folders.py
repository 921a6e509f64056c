"""The folders in which each system keeps CUDA's libraries, and which CUDA major the installation around a file is."""

from __future__ import annotations

import os
import sys

from ._build import CUDA_MAJOR, TOOLKIT_LIBRARY_DIRS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

IS_WINDOWS = sys.platform == "win32"
# Below the top of a toolkit or a wheel.
if IS_WINDOWS:
    _PROCESSORS = ("arm64",) if "(ARM64)" in sys.version else ("x86_64", "x64")
    _BINARIES = (*(f"bin/{processor}" for processor in _PROCESSORS), "bin")
    _LIBRARY_FOLDERS = (*_BINARIES, *(f"nvvm/{folder}" for folder in _BINARIES), "lib64")
else:
    _LIBRARY_FOLDERS = ("lib64", "lib", "nvvm/lib64")
# The folders of site-packages, besides those in `nvidia`, that NVIDIA's wheels install into.
_OTHER_WHEEL_FOLDERS = ("cutensor", "cuquantum")


def children(folder: str, prefix: str = "") -> list[str]:
    """Return paths in falling order of name, which tends to put the newest version first."""
    try:
        return [
            os.path.join(folder, name) for name in sorted(os.listdir(folder), reverse=True) if name.startswith(prefix)
        ]
    except OSError:
        return []


def _library_folders(tops: Iterable[str]) -> Iterator[str]:
    return (os.path.join(top, folder) for top in tops for folder in _LIBRARY_FOLDERS)


def _wheel_folders(site: str, stated: str) -> Iterator[str]:
    """`stated` is a recipe's `wheel-folder`, or empty."""
    if stated:
        yield os.path.join(site, stated)
    yield from _library_folders(children(os.path.join(site, "nvidia")))
    yield from _library_folders(os.path.join(site, name) for name in _OTHER_WHEEL_FOLDERS)


def _toolkit_folders(root: str, wheel_folder: str = "") -> Iterator[str]:
    # Where conda puts them, and on Linux NVIDIA's installer too.
    inner = [os.path.join(root, "Library")] if IS_WINDOWS else children(os.path.join(root, "targets"))
    yield from _library_folders((*inner, root, os.path.join(root, "extras/CUPTI")))
    yield from _wheel_folders(root, wheel_folder)


def preferred_folders(wheel_folder: str = "") -> Iterator[str]:
    """The places that go before the system's own search."""
    if home := os.environ.get(f"ORCHESTRATE_CUDA{CUDA_MAJOR}_HOME"):
        yield from _toolkit_folders(home, wheel_folder)
    yield from map(os.fsdecode, TOOLKIT_LIBRARY_DIRS)
    for entry in sys.path:
        yield from _wheel_folders(entry, wheel_folder)
    for prefix in (sys.prefix, os.environ.get("CONDA_PREFIX")):
        if prefix and os.path.isdir(os.path.join(prefix, "conda-meta")):
            yield from _toolkit_folders(prefix)


def _program_files(path: str) -> str:
    return os.path.join(os.environ.get("PROGRAMFILES", "C:\\Program Files"), path)


def _installed_toolkits() -> list[str]:
    if not IS_WINDOWS:
        return [*children("/usr/local", "cuda"), "/opt/cuda"]
    # NVIDIA's installer sets one such variable for each release, and CUDA_PATH for the last alone.
    names = sorted((name for name in os.environ if name.startswith(f"CUDA_PATH_V{CUDA_MAJOR}_")), reverse=True)
    usual = children(_program_files("NVIDIA GPU Computing Toolkit\\CUDA"), f"v{CUDA_MAJOR}.")
    return [*(os.environ[name] for name in names), *usual]


def last_folders() -> Iterator[str]:
    """The places that go after the system's own search."""
    for root in (os.environ.get("CUDA_PATH"), os.environ.get("CUDA_HOME"), *_installed_toolkits()):
        if root:
            yield from _toolkit_folders(root)
    if IS_WINDOWS:
        yield from filter(os.path.isabs, os.environ.get("PATH", "").split(os.pathsep))


def driver_folders() -> list[str]:
    if IS_WINDOWS:
        system = os.path.join(os.environ.get("SYSTEMROOT", "C:\\Windows"), "System32")
        return [system, _program_files("NVIDIA Corporation\\NVSMI")]
    return [f"/usr/lib/{os.uname().machine}-linux-gnu", "/usr/lib64", "/usr/local/nvidia/lib64", "/usr/lib/wsl/lib"]


def _majors_of_wheels(site: str, name: str) -> set[str]:
    """The majors in the names of a distribution's records, such as nvidia_cublas_cu12-12.9.dist-info."""
    records = map(os.path.basename, children(site, f"{name}_cu"))
    majors = {record.partition("-")[0].rpartition("_cu")[2] for record in records if "-" in record}
    return set(filter(str.isdigit, majors))


def _top_above(folder: str) -> str:
    """The top of the toolkit or wheel that has this folder of libraries."""
    below = max((each for each in _LIBRARY_FOLDERS if folder.endswith(f"/{each}")), key=len, default="")
    top = folder.removesuffix(f"/{below}") if below else os.path.dirname(folder)
    return top.removesuffix("/extras/CUPTI")


def majors_around(path: str) -> set[str]:
    """The CUDA majors that the installation around a file shows. Empty if it shows none."""
    folder = os.path.dirname(os.path.realpath(path)).replace(os.sep, "/")
    root = _top_above(folder)
    parent, name = os.path.split(root)
    # NVIDIA's wheels install into nvidia/cu13, or into nvidia/cublas with a record nvidia_cublas_cu12-*.
    if "nvidia" in parent.split("/")[-2:] and name[:2] == "cu" and name[2:].isdigit():
        return {name[2:]}
    if os.path.basename(parent) == "nvidia":
        return _majors_of_wheels(os.path.dirname(parent), f"nvidia_{name}")
    # Others have a folder at the top, and a record named after it or, as in cuquantum, after the library.
    library = os.path.basename(path).removeprefix("lib").partition(".")[0]
    if majors := _majors_of_wheels(parent, library) or _majors_of_wheels(parent, name):
        return majors
    # A toolkit has libcudart.so.13 or cudart64_13.dll, and a conda environment has conda-meta/cuda-version-13.0-*.
    start = "cudart64_" if IS_WINDOWS else "libcudart.so."
    cudarts = (file for place in (folder, *_toolkit_folders(root)) for file in children(place, start))
    majors = {os.path.basename(file).removeprefix(start).partition(".")[0] for file in cudarts}
    prefix = root.partition("/targets/")[0].removesuffix("/Library")
    conda_pins = children(os.path.join(prefix, "conda-meta"), "cuda-version-")
    return majors | {os.path.basename(pin).split("-")[2].partition(".")[0] for pin in conda_pins}
