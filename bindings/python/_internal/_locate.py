"""Finds and loads a library's file for this build's CUDA major."""

from __future__ import annotations

import _thread
import os

from . import utils
from ._build import BUNDLED_FOLDER, BUNDLED_NEEDS, CUDA_MAJOR
from ._folders import IS_WINDOWS, children, driver_folders, last_folders, majors_around, preferred_folders

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

    # A library's handle and its path.
    Opened = tuple[int, str]


def _open_path(path: str) -> Opened:
    if IS_WINDOWS:
        from ._files import add_dll_folders_of

        path = os.path.abspath(path)
        add_dll_folders_of(path)
    return utils._open(path)


def _files_named(folder: str, name: str) -> list[str]:
    """A `*` in the name stands for the part of a version that varies."""
    start, star, end = name.partition("*")
    return [file for file in children(folder, start) if file.endswith(end)] if star else [os.path.join(folder, name)]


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
        # Libraries to load before it. A name with a "*" is one of a file beside it.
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
            majors = majors_around(path)
            if majors and str(CUDA_MAJOR) not in majors:
                return f"it belongs to CUDA {' or '.join(sorted(majors))}"
        return None

    def load_dependencies(self, beside: str) -> None:
        """One that is not found is left to the dynamic linker, which names it if it is needed."""
        for dependency in self.preload:
            if _succeeds(utils._open_loaded, dependency):
                continue
            for file in _dependency_files(dependency, beside):
                suits = os.path.exists(file) and majors_around(file) <= {str(CUDA_MAJOR)}
                if suits and _succeeds(_open_path, file):
                    break

    def open_file(self, path: str) -> Opened | None:
        self.load_dependencies(path)
        try:
            return _open_path(path)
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
            self.tried["the system's folders" if IS_WINDOWS else "the dynamic linker's search path"] = str(error)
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
        files = (file for folder in folders for soname in self.sonames for file in _files_named(folder, soname))
        return map(self.try_file, files)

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
            yield from self.in_folders(preferred_folders(self.wheel_folder))
        yield from map(self.try_linker, self.sonames)
        yield from self.in_folders(driver_folders() if self.from_driver else last_folders())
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
    if "*" in dependency:
        return _files_named(os.path.dirname(os.path.realpath(beside)), dependency)
    return [os.path.join(folder, dependency) for folder in (os.path.dirname(beside), *preferred_folders())]


def _load_bundled_dependencies(soname: str, seen: set[str]) -> None:
    """The dynamic linker does not know the folder, but takes a library that is loaded already."""
    for needed in BUNDLED_NEEDS.get(soname, []):
        if needed not in seen:
            _load_bundled_dependencies(needed, seen | {needed})
            _succeeds(_open_path, os.path.join(BUNDLED_FOLDER, needed))


# Loading releases the GIL, so threads could otherwise search at once. `threading` is slow to import.
_lock = _thread.RLock()  # type: ignore[attr-defined,unused-ignore]
_loaded: dict[str, tuple[int, str, bool]] = {}


def load(description: str) -> tuple[int, str, bool]:
    """Return the handle, the path, and whether the variant symbols apply. A failure is not kept."""
    with _lock:
        if description not in _loaded:
            _loaded[description] = _Search(*eval(description, {})).run()
        return _loaded[description]
