"""Finds and loads a library's file for this build's CUDA major."""

from __future__ import annotations

import _thread
import os
import sys

from . import utils
from ._build import BUNDLED_FOLDER, BUNDLED_NEEDS, CUDA_MAJOR, TOOLKIT_LIBRARY_DIRS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_DRIVER_FOLDERS = (
    f"/usr/lib/{os.uname().machine}-linux-gnu",
    "/usr/lib64",
    "/usr/local/nvidia/lib64",
    "/usr/lib/wsl/lib",
)


def _children(folder: str, prefix: str = "") -> list[str]:
    try:
        return [
            os.path.join(folder, name) for name in sorted(os.listdir(folder), reverse=True) if name.startswith(prefix)
        ]
    except OSError:
        return []


def _toolkit_folders(root: str) -> Iterator[str]:
    for top in (*_children(os.path.join(root, "targets")), root, *_children(os.path.join(root, "nvidia"))):
        for folder in ("lib64", "lib", "nvvm/lib64"):
            yield os.path.join(top, folder)


def _preferred_folders() -> Iterator[str]:
    """The places that go before the dynamic linker's own search."""
    if home := os.environ.get(f"ORCHESTRATE_CUDA{CUDA_MAJOR}_HOME"):
        yield from _toolkit_folders(home)
    yield from map(os.fsdecode, TOOLKIT_LIBRARY_DIRS)
    for entry in sys.path:
        for wheel in _children(os.path.join(entry, "nvidia")):
            yield from _toolkit_folders(wheel)
    for prefix in (sys.prefix, os.environ.get("CONDA_PREFIX")):
        if prefix and os.path.isdir(os.path.join(prefix, "conda-meta")):
            yield from _toolkit_folders(prefix)


def _last_folders() -> Iterator[str]:
    for root in (
        os.environ.get("CUDA_PATH"),
        os.environ.get("CUDA_HOME"),
        *_children("/usr/local", "cuda"),
        "/opt/cuda",
    ):
        if root:
            yield from _toolkit_folders(root)


def _majors_around(path: str) -> set[str]:
    """The CUDA majors that the installation around a file shows. Empty if it shows none."""
    folder = os.path.dirname(os.path.realpath(path))
    root = os.path.dirname(folder).removesuffix("/nvvm")
    parent, name = os.path.split(root)
    if os.path.basename(parent) == "nvidia":
        if name[:2] == "cu" and name[2:].isdigit():
            return {name[2:]}
        records = _children(os.path.dirname(parent), f"nvidia_{name}_cu")
        return {os.path.basename(record).partition("-")[0].rpartition("_cu")[2] for record in records}
    runtimes = (file for place in (folder, *_toolkit_folders(root)) for file in _children(place, "libcudart.so."))
    majors = {os.path.basename(file).split(".")[2] for file in runtimes}
    conda_pins = _children(os.path.join(root.partition("/targets/")[0], "conda-meta"), "cuda-version-")
    return majors | {os.path.basename(pin).split("-")[2].partition(".")[0] for pin in conda_pins}


class _Search:
    """The arguments are the library's description, which the generator wrote."""

    def __init__(
        self,
        name: str,
        sonames: list[str],
        preload: list[str],
        from_driver: bool,
        hides_major: bool,
        variant_variable: str,
        remedy: str,
    ) -> None:
        self.name = name
        self.sonames = sonames
        self.preload = preload
        self.from_driver = from_driver
        self.hides_major = hides_major
        self.use_variant = os.environ.get(variant_variable, "") not in ("", "0")
        self.remedy = remedy
        self.override_variable = f"ORCHESTRATE_LIBRARY_{name.upper()}"
        self.tried: dict[str, str] = {}

    def objection(self, path: str) -> str:
        if "stubs" in (os.path.basename(os.path.dirname(place)) for place in (path, os.path.realpath(path))):
            return "it is a link stub"
        majors = _majors_around(path) if self.hides_major else set()
        return f"it belongs to CUDA {' or '.join(sorted(majors))}" if majors and str(CUDA_MAJOR) not in majors else ""

    def load_dependencies(self, beside: str) -> None:
        """One that is not found is left to the dynamic linker, which names it if it is needed."""
        for dependency in self.preload:
            if dependency.endswith("*"):
                files = _children(os.path.dirname(os.path.realpath(beside)), dependency[:-1])
            else:
                files = [
                    os.path.join(folder, dependency) for folder in (os.path.dirname(beside), *_preferred_folders())
                ]
            for file in [] if _opens(dependency, only_if_loaded=True) else files:
                if os.path.exists(file) and _majors_around(file) in (set(), {str(CUDA_MAJOR)}) and _opens(file):
                    break

    def try_file(self, path: str, vetted: bool = False) -> tuple[int, str] | None:
        if not os.path.exists(path):
            if vetted or os.path.isdir(os.path.dirname(path)):
                self.tried[path] = "no such file"
        elif objection := "" if vetted else self.objection(path):
            self.tried[path] = objection
        else:
            self.load_dependencies(path)
            try:
                return utils._open(path, False)
            except OSError as error:
                self.tried[path] = str(error)
        return None

    def try_linker(self, soname: str, only_if_loaded: bool) -> tuple[int, str] | None:
        try:
            handle, path = utils._open(soname, only_if_loaded)
        except OSError as error:
            if not only_if_loaded:
                self.tried["the dynamic linker's search path"] = str(error)
            return None
        if objection := self.objection(path):
            utils._close(handle)
            self.tried[path] = objection
            return None
        self.load_dependencies(path)
        return handle, path

    def in_folders(self, folders: Iterator[str] | tuple[str, ...]) -> Iterator[tuple[int, str] | None]:
        return (self.try_file(os.path.join(folder, soname)) for folder in folders for soname in self.sonames)

    def attempts(self) -> Iterator[tuple[int, str] | None]:
        if override := os.environ.get(self.override_variable):
            self.remedy = f"Correct or unset {self.override_variable}."
            yield self.try_file(os.path.abspath(override), vetted=True)
            return
        _load_bundled_dependencies(self.sonames[0], set())
        yield from self.in_folders((BUNDLED_FOLDER,))
        yield from (self.try_linker(soname, only_if_loaded=True) for soname in self.sonames)
        yield from self.in_folders(() if self.from_driver else _preferred_folders())
        yield from (self.try_linker(soname, only_if_loaded=False) for soname in self.sonames)
        yield from self.in_folders(_DRIVER_FOLDERS if self.from_driver else _last_folders())
        self.remedy += f" Or set {self.override_variable} to the file."

    def run(self) -> tuple[int, str, bool]:
        for found in self.attempts():
            if found:
                return *found, self.use_variant
        places = "".join(f"\n  {place}: {reason}" for place, reason in self.tried.items())
        raise utils.LibraryNotFoundError(
            f"cannot load {self.sonames[0]} for CUDA {CUDA_MAJOR}. Tried:{places}\n{self.remedy}"
        )


def _opens(file: str, only_if_loaded: bool = False) -> bool:
    try:
        utils._open(file, only_if_loaded)
    except OSError:
        return False
    return True


def _load_bundled_dependencies(soname: str, seen: set[str]) -> None:
    """The dynamic linker does not know the folder, but takes a library that is loaded already."""
    for needed in BUNDLED_NEEDS.get(soname, []):
        if needed not in seen:
            _load_bundled_dependencies(needed, seen | {needed})
            _opens(os.path.join(BUNDLED_FOLDER, needed))


_lock = _thread.RLock()  # type: ignore[attr-defined,unused-ignore]
_loaded: dict[str, tuple[int, str, bool]] = {}


def load(description: str) -> tuple[int, str, bool]:
    """Return the handle, the path, and whether the variant symbols apply. A failure is not kept."""
    with _lock:
        if description not in _loaded:
            _loaded[description] = _Search(*eval(description, {})).run()
        return _loaded[description]
