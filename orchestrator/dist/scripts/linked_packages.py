"""The other wheels whose libraries a project links to, and the requirements that follow."""

import fnmatch
import importlib.metadata
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from packaging.utils import canonicalize_name
from packaging.version import Version
from request import Failure, Line, LinkedFolder


@dataclass
class LinkedPackage:
    name: str
    version: str
    # Each shared library in the folders, by its path among the installed packages.
    files: list[str] = field(default_factory=list)

    def requirement(self) -> str:
        """A later release is taken to keep its sonames' promises, and an earlier one to lack what came since."""
        return f"{self.name}>={Version(self.version).public}"


def shared_libraries_in(folder: LinkedFolder) -> list[str]:
    names = sorted(os.listdir(os.path.join(folder.site, folder.path)))
    return [os.path.normpath(os.path.join(folder.path, name)) for name in names if re.search(r"\.so\b|\.dll$", name)]


def linked_files(folder: LinkedFolder) -> Iterator[str]:
    forms = ("lib{}.so*", "{}.dll", "lib{}.dll", "{}64_*.dll", "{}_[0-9]*.dll")
    patterns = [name[1:] if name.startswith(":") else form.format(name) for name in folder.libraries for form in forms]
    for file in shared_libraries_in(folder):
        if any(fnmatch.fnmatchcase(os.path.basename(file), pattern) for pattern in patterns):
            yield file


def owners_of(folder: LinkedFolder) -> Iterator[importlib.metadata.Distribution]:
    unowned = set(linked_files(folder))
    for distribution in importlib.metadata.distributions(path=[folder.site]):
        record = distribution.read_text("RECORD") or ""
        if owned := {file for file in unowned if f"\n{file}," in f"\n{record}"}:
            unowned -= owned
            yield distribution
    if unowned:
        raise Failure(
            f"{os.path.join(folder.site, min(unowned))} belongs to no installed distribution, so the wheel cannot "
            "require it; install its package with pip, or `bundle` the library"
        )


def linked_packages(line: Line) -> list[LinkedPackage]:
    """A framework is among them with no version, since it has a requirement of its own."""
    packages: dict[str, LinkedPackage] = {}
    frameworks = {framework.name for framework in line.frameworks}
    for folder in line.linked_folders:
        if (top := folder.path.partition("/")[0]) in frameworks:
            owners = {top: ""}
        else:
            owners = {canonicalize_name(owner.name): owner.version for owner in owners_of(folder)}
        for name, version in owners.items():
            packages.setdefault(name, LinkedPackage(name, version)).files += shared_libraries_in(folder)
    return list(packages.values())
