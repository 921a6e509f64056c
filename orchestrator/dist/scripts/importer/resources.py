"""Shows importlib.resources a package's built files and its sources as one folder."""

import contextlib
import importlib.resources
import os
from collections.abc import Iterator
from importlib.resources.abc import TraversableResources
from pathlib import Path
from typing import Any


def merged(paths: list[Path]) -> "Path | MergedFolder":
    """One name's places, the build's first. A name that exists nowhere gives that first place."""
    present = [path for path in paths if path.exists()] or paths[:1]
    folders = [path for path in present if path.is_dir()]
    if len(folders) > 1:
        return MergedFolder(folders)
    return present[0]


class MergedFolder:
    """Lists and joins over all its folders. For everything else it is the built one, which has all that a wheel has."""

    def __init__(self, folders: list[Path]) -> None:
        self._folders = folders

    def iterdir(self) -> "Iterator[Path | MergedFolder]":
        names = {name for folder in self._folders for name in os.listdir(folder)}
        return map(self.joinpath, sorted(names))

    def joinpath(self, *parts: "str | os.PathLike[str]") -> "Path | MergedFolder":
        return merged([folder.joinpath(*parts) for folder in self._folders])

    def __truediv__(self, part: "str | os.PathLike[str]") -> "Path | MergedFolder":
        return self.joinpath(part)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._folders[0], name)

    def __fspath__(self) -> str:
        return str(self._folders[0])

    __str__ = __fspath__

    def __repr__(self) -> str:
        return f"MergedFolder({self._folders!r})"


def _as_real_folder(folder: MergedFolder) -> contextlib.AbstractContextManager[Path]:
    return contextlib.nullcontext(Path(folder))


# Left to itself, as_file copies a folder that is no Path, or in Python 3.11 fails on it.
importlib.resources.as_file.register(MergedFolder, _as_real_folder)  # type: ignore[attr-defined]


class MergedReader(TraversableResources):
    def __init__(self, folders: list[str]) -> None:
        self._folders = [Path(folder) for folder in folders]

    def files(self) -> Any:
        return merged(self._folders)
