"""Finds and loads a library's file for this build's CUDA major."""

from __future__ import annotations

import _thread
import os
import sys

from . import utils
from ._build import BUNDLED_FOLDER, BUNDLED_NEEDS, CUDA_MAJOR, TOOLKIT_LIBRARY_DIRS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

    # A library's handle and its path.
    Opened = tuple[int, str]

_DRIVER_FOLDERS = (
    f"/usr/lib/{os.uname().machine}-linux-gnu",
    "/usr/lib64",
    "/usr/local/nvidia/lib64",
    "/usr/lib/wsl/lib",
)
# The folders of site-packages, besides those in `nvidia`, that NVIDIA's wheels install into.
_OTHER_WHEEL_FOLDERS = ("cutensor", "cuquantum")


def _children(folder: str, prefix: str = "") -> list[str]:
    """Return paths in falling order of name, which tends to put the newest version first."""
    try:
        return [
            os.path.join(folder, name) for name in sorted(os.listdir(folder), reverse=True) if name.startswith(prefix)
        ]
    except OSError:
        return []


def _library_folders(tops: Iterable[str]) -> Iterator[str]:
    return (os.path.join(top, folder) for top in tops for folder in ("lib64", "lib", "nvvm/lib64"))


def _wheel_folders(site: str, stated: str) -> Iterator[str]:
    """`stated` is a recipe's `wheel-folder`, or empty."""
    if stated:
        yield os.path.join(site, stated)
    yield from _library_folders(_children(os.path.join(site, "nvidia")))
    yield from _library_folders(os.path.join(site, name) for name in _OTHER_WHEEL_FOLDERS)


def _toolkit_folders(root: str, wheel_folder: str = "") -> Iterator[str]:
    yield from _library_folders((*_children(os.path.join(root, "targets")), root, os.path.join(root, "extras/CUPTI")))
    yield from _wheel_folders(root, wheel_folder)


def _preferred_folders(wheel_folder: str = "") -> Iterator[str]:
    """The places that go before the dynamic linker's own search."""
    if home := os.environ.get(f"ORCHESTRATE_CUDA{CUDA_MAJOR}_HOME"):
        yield from _toolkit_folders(home, wheel_folder)
    yield from map(os.fsdecode, TOOLKIT_LIBRARY_DIRS)
    for entry in sys.path:
        yield from _wheel_folders(entry, wheel_folder)
    for prefix in (sys.prefix, os.environ.get("CONDA_PREFIX")):
        if prefix and os.path.isdir(os.path.join(prefix, "conda-meta")):
            yield from _toolkit_folders(prefix)


def _last_folders() -> Iterator[str]:
    """The places that go after it."""
    for root in (
        os.environ.get("CUDA_PATH"),
        os.environ.get("CUDA_HOME"),
        *_children("/usr/local", "cuda"),
        "/opt/cuda",
    ):
        if root:
            yield from _toolkit_folders(root)


def _majors_of_wheels(site: str, name: str) -> set[str]:
    """The majors in the names of a distribution's records, such as nvidia_cublas_cu12-12.9.dist-info."""
    records = map(os.path.basename, _children(site, f"{name}_cu"))
    majors = {record.partition("-")[0].rpartition("_cu")[2] for record in records if "-" in record}
    return set(filter(str.isdigit, majors))


def _majors_around(path: str) -> set[str]:
    """The CUDA majors that the installation around a file shows. Empty if it shows none."""
    folder = os.path.dirname(os.path.realpath(path))
    root = os.path.dirname(folder).removesuffix("/nvvm").removesuffix("/extras/CUPTI")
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
    # A toolkit has libcudart.so.13, and a conda environment has conda-meta/cuda-version-13.0-*.
    cudarts = (file for place in (folder, *_toolkit_folders(root)) for file in _children(place, "libcudart.so."))
    majors = {os.path.basename(file).split(".")[2] for file in cudarts}
    conda_pins = _children(os.path.join(root.partition("/targets/")[0], "conda-meta"), "cuda-version-")
    return majors | {os.path.basename(pin).split("-")[2].partition(".")[0] for pin in conda_pins}


def _is_switched_on(variable: str) -> bool:
    setting = os.environ.get(variable, "")
    word = setting.strip().lower()
    if word in ("", "false", "f", "off", "no", "n", "disable", "disabled"):
        return False
    if word in ("true", "t", "on", "yes", "y", "enable", "enabled"):
        return True
    try:
        return int(word) != 0
    except ValueError:
        raise ValueError(f"{variable} is {setting!r}, which is neither on nor off; set it to 1 or 0") from None


class _Search:
    """One search for a library. The arguments are its description, which the generator wrote in this order."""

    def __init__(
        self,
        name: str,
        sonames: list[str],
        preload: list[str],
        from_driver: bool,
        hides_major: bool,
        variant_variable: str,
        remedy: str,
        wheel_folder: str,
    ) -> None:
        self.name = name
        self.sonames = sonames
        # Libraries to load before it. A name that ends in "*" is a prefix of files beside it.
        self.preload = preload
        # Whether it comes with NVIDIA's driver, and not with a toolkit.
        self.from_driver = from_driver
        # Whether its soname is the same in several majors, so that only its surroundings tell which it is for.
        self.hides_major = hides_major
        self.use_variant = _is_switched_on(variant_variable)
        self.remedy = remedy
        # Where its wheel puts it, relative to site-packages. Empty for the usual folders.
        self.wheel_folder = wheel_folder
        self.override_variable = f"ORCHESTRATE_LIBRARY_{name.upper()}"
        # Why each place failed, for the error.
        self.tried: dict[str, str] = {}

    def objection(self, path: str) -> str | None:
        """Return why a file must not be used, if there is a reason."""
        # A toolkit keeps its link-only libraries in this folder. They load, but do nothing.
        if "stubs" in (os.path.basename(os.path.dirname(place)) for place in (path, os.path.realpath(path))):
            return "it is a link stub"
        if self.hides_major:
            majors = _majors_around(path)
            if majors and str(CUDA_MAJOR) not in majors:
                return f"it belongs to CUDA {' or '.join(sorted(majors))}"
        return None

    def load_dependencies(self, beside: str) -> None:
        """One that is not found is left to the dynamic linker, which names it if it is needed."""
        for dependency in self.preload:
            if _succeeds(utils._open_loaded, dependency):
                continue
            for file in _dependency_files(dependency, beside):
                suits = os.path.exists(file) and _majors_around(file) <= {str(CUDA_MAJOR)}
                if suits and _succeeds(utils._open, file):
                    break

    def open_file(self, path: str) -> Opened | None:
        self.load_dependencies(path)
        try:
            return utils._open(path)
        except OSError as error:
            self.tried[path] = str(error)
            return None

    def try_override(self, path: str) -> Opened | None:
        """The user has named this file, so there is no objection to it."""
        if not os.path.exists(path):
            self.tried[path] = "no such file"
            return None
        return self.open_file(path)

    def try_file(self, path: str) -> Opened | None:
        if not os.path.exists(path):
            # Most of the folders that are searched do not exist, and would bury the others in the error.
            if os.path.isdir(os.path.dirname(path)):
                self.tried[path] = "no such file"
            return None
        if objection := self.objection(path):
            self.tried[path] = objection
            return None
        return self.open_file(path)

    def try_loaded(self, soname: str) -> Opened | None:
        """Take the library if the process has it already."""
        try:
            handle, path = utils._open_loaded(soname)
        except OSError:
            return None
        return self.accept(handle, path)

    def try_linker(self, soname: str) -> Opened | None:
        try:
            handle, path = utils._open(soname)
        except OSError as error:
            self.tried["the dynamic linker's search path"] = str(error)
            return None
        return self.accept(handle, path)

    def accept(self, handle: int, path: str) -> Opened | None:
        """Judge a file that the dynamic linker chose, whose path is known only now that it is open."""
        if objection := self.objection(path):
            utils._close(handle)
            self.tried[path] = objection
            return None
        self.load_dependencies(path)
        return handle, path

    def in_folders(self, folders: Iterable[str]) -> Iterator[Opened | None]:
        return (self.try_file(os.path.join(folder, soname)) for folder in folders for soname in self.sonames)

    def attempts(self) -> Iterator[Opened | None]:
        """Try each place in turn, but only for as long as the caller asks for more."""
        if override := os.environ.get(self.override_variable):
            self.remedy = f"Correct or unset {self.override_variable}."
            yield self.try_override(os.path.abspath(override))
            return
        _load_bundled_dependencies(self.sonames[0], set())
        yield from self.in_folders([BUNDLED_FOLDER])
        yield from map(self.try_loaded, self.sonames)
        if not self.from_driver:
            yield from self.in_folders(_preferred_folders(self.wheel_folder))
        yield from map(self.try_linker, self.sonames)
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


def _succeeds(open_library: Callable[[str], Opened], file: str) -> bool:
    try:
        open_library(file)
    except OSError:
        return False
    return True


def _dependency_files(dependency: str, beside: str) -> list[str]:
    """Return the places for a library that the file `beside` needs."""
    if dependency.endswith("*"):
        return _children(os.path.dirname(os.path.realpath(beside)), dependency.removesuffix("*"))
    return [os.path.join(folder, dependency) for folder in (os.path.dirname(beside), *_preferred_folders())]


def _load_bundled_dependencies(soname: str, seen: set[str]) -> None:
    """The dynamic linker does not know the folder, but takes a library that is loaded already."""
    for needed in BUNDLED_NEEDS.get(soname, []):
        if needed not in seen:
            _load_bundled_dependencies(needed, seen | {needed})
            _succeeds(utils._open, os.path.join(BUNDLED_FOLDER, needed))


# Loading releases the GIL, so threads could otherwise search at once. `threading` is slow to import.
_lock = _thread.RLock()  # type: ignore[attr-defined,unused-ignore]
_loaded: dict[str, tuple[int, str, bool]] = {}


def load(description: str) -> tuple[int, str, bool]:
    """Return the handle, the path, and whether the variant symbols apply. A failure is not kept."""
    with _lock:
        if description not in _loaded:
            _loaded[description] = _Search(*eval(description, {})).run()
        return _loaded[description]
