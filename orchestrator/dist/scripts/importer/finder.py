"""Finds a project's modules in a build, and runs the Python ones from their sources.

A build has a copy of each Python file. Debuggers and tracebacks should show the original, and pytest refuses a test
module that comes from another file than the one it collected.
"""

import os
import sys
from importlib import machinery
from importlib.machinery import FileFinder, ModuleSpec, NamespaceLoader, PathFinder, SourceFileLoader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from types import ModuleType
    from typing import Any


def read_layout(site: str, kind: str) -> "list[str]":
    """The values of one kind in the file that rules/site.cpp writes: each "package", or each "built" file."""
    with open(os.path.join(os.path.dirname(site), "generated/layout"), "rb") as file:
        fields = os.fsdecode(file.read()).split("\0")
    return [value for name, value in zip(fields[::2], fields[1::2], strict=False) if name == kind]


class _Sources:
    """Where the files of a build came from. Paths start at its site."""

    def __init__(self, site: str, root: str) -> None:
        self.site = site
        packages = (os.path.join(root, path) for path in read_layout(site, "package"))
        self._folders = {os.path.basename(path): os.path.dirname(path) for path in packages}
        self._built_files = read_layout(site, "built")

    def original_of(self, path: str) -> str:
        """Empty for what lies in none of the project's packages."""
        folder = self._folders.get(path.partition("/")[0])
        return os.path.join(folder, path) if folder else ""

    def may_look_for_built_files(self, path: str) -> bool:
        """Whether a module has a shared library or device code beside or below it, to be found by its `__file__`."""
        folder, name = os.path.split(path)
        is_test = name.startswith(("test_", "conftest.")) or name.endswith("_test.py")
        return not is_test and any(file.startswith(os.path.join(folder, "")) for file in self._built_files)


def _resource_reader(folders: "list[str]") -> "Any":
    from .resources import MergedReader

    return MergedReader(folders)


class _MergingLoader(SourceFileLoader):
    """Shows a module's built neighbours and those among the sources as one folder."""

    def __init__(self, name: str, path: str, folders: "list[str]") -> None:
        super().__init__(name, path)
        self._folders = folders

    def get_resource_reader(self, name: "str | None" = None) -> "Any":
        return _resource_reader(self._folders)

    def get_data(self, path: str) -> bytes:
        """pkgutil.get_data asks for a path beside the module's file. Bytecode belongs to that file alone."""
        beside = os.path.dirname(self.path) + "/"
        if isinstance(path, str) and path.startswith(beside) and not path.endswith(".pyc"):
            for candidate in (path, *(os.path.join(folder, path.removeprefix(beside)) for folder in self._folders)):
                if os.path.exists(candidate):
                    return super().get_data(candidate)
        return super().get_data(path)


class _MergingNamespaceLoader(NamespaceLoader):
    """Python's own takes resources only from a namespace that it has found itself."""

    def __init__(self, folders: "list[str]") -> None:
        self._path = folders

    def get_resource_reader(self, module: "Any") -> "Any":
        return _resource_reader(self._path)


class _FolderFinder(FileFinder):
    """Serves one folder of the build. pytest and pkgutil go to it directly, by way of a package's __path__."""

    def __init__(self, built: str, sources: _Sources) -> None:
        super().__init__(
            built,
            (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
            (SourceFileLoader, machinery.SOURCE_SUFFIXES),
        )
        self._sources = sources

    def find_spec(self, fullname: str, target: "ModuleType | None" = None) -> "ModuleSpec | None":
        spec = super().find_spec(fullname, target)
        if not spec or not spec.origin:
            return spec
        path = os.path.relpath(spec.origin, self._sources.site)
        if not (original := self._sources.original_of(path)):
            return spec
        built_folder, source_folder = os.path.dirname(spec.origin), os.path.dirname(original)
        is_package = spec.submodule_search_locations is not None
        if is_package and os.path.isdir(source_folder):
            spec.submodule_search_locations = [built_folder, source_folder]
        if spec.origin.endswith(".py"):
            # The build adds to the __init__.py of the package that it generates.
            is_generated = is_package and os.path.exists(os.path.join(built_folder, "_internal/_build.py"))
            code_file = original if os.path.exists(original) and not is_generated else spec.origin
            spec.loader = _MergingLoader(fullname, code_file, [built_folder, source_folder])
            if not self._sources.may_look_for_built_files(path):
                spec.origin = code_file
        return spec


class BuildFinder:
    """For sys.meta_path. It goes before sys.path, where the bare sources may stand first."""

    def __init__(self, site: str, root: str) -> None:
        """`root` is the project of whose files `site` has copies. With "", modules run from those."""
        self._site, self._sources = site, _Sources(site, root)
        self._runs_originals = bool(root)
        if root:
            sys.path_hooks.insert(0, self._folder_finder)
            for folder in list(filter(self._is_in_site, sys.path_importer_cache)):
                del sys.path_importer_cache[folder]

    def _is_in_site(self, path: str) -> bool:
        return f"{path}/".startswith(f"{self._site}/")

    def _folder_finder(self, path: str) -> FileFinder:
        if not self._is_in_site(path) or not os.path.isdir(path):
            raise ImportError("no folder of this build", path=path)
        return _FolderFinder(path, self._sources)

    def find_spec(
        self, name: str, path: "Sequence[str] | None", target: "ModuleType | None" = None
    ) -> "ModuleSpec | None":
        built_folder = os.path.join(self._site, *name.split(".")[:-1])
        spec = PathFinder.find_spec(name, [built_folder])
        if spec and not spec.origin:
            return self._namespace_spec(name, [built_folder, *(sys.path if path is None else path)])
        return spec

    def _namespace_spec(self, name: str, searched: "list[str]") -> "ModuleSpec | None":
        """Other distributions may share a namespace. If one has a real package of that name, it goes first."""
        found = PathFinder.find_spec(name, searched)
        if not found or found.origin:
            return None
        folders = list(found.submodule_search_locations or [])
        if self._runs_originals and os.path.isdir(source_folder := self._sources.original_of(name.replace(".", "/"))):
            folders.append(source_folder)
        folders = list(dict.fromkeys(folders))
        spec = ModuleSpec(name, _MergingNamespaceLoader(folders), is_package=True)
        spec.submodule_search_locations = folders
        return spec
