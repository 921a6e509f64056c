"""Writes a source distribution, the same bytes for the same files."""

import gzip
import io
import os
import subprocess
import tarfile
from pathlib import Path

from archives import Member, appearing_whole, read_member, timestamp
from metadata import Metadata
from request import Request

MADE_BY_BUILDS = ("build", "dist", "stand-ins")


def visible_files(root: Path, start: Path) -> list[str]:
    """All under `start` but hidden files and virtual environments, as paths from `root`."""
    names: list[str] = []
    for folder, subfolders, files in os.walk(start):
        subfolders[:] = [
            name for name in subfolders if not name.startswith(".") and not Path(folder, name, "pyvenv.cfg").exists()
        ]
        names += (os.path.relpath(Path(folder, name), root) for name in files if not name.startswith("."))
    return names


def listed_by_git(root: Path) -> list[str]:
    if not any((folder / ".git").exists() for folder in (root, *root.parents)):
        return []
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    return [name for name in os.fsdecode(subprocess.check_output(command, cwd=root)).split("\0") if name]


def source_files(root: Path) -> list[str]:
    """What git does not ignore. A project that is outside git, or wholly ignored by it, gives its visible files."""
    listed = listed_by_git(root)
    if "pyproject.toml" not in listed:
        return visible_files(root, root)
    names = []
    for name in listed:
        if (root / name).is_dir():
            # A submodule is listed as its folder.
            names += visible_files(root, root / name)
        else:
            names.append(name)
    return names


def files_to_ship(request: Request) -> list[str]:
    root, output = Path(request.project.root), Path(request.output_folder)

    def is_build_output(name: str) -> bool:
        return name.partition("/")[0] in MADE_BY_BUILDS or "__pycache__" in name

    def is_earlier_distribution(name: str) -> bool:
        return name.endswith((".whl", ".tar.gz")) and (root / name).parent == output

    names = [name for name in source_files(root) if not is_build_output(name)]
    names += [name for name in request.project.bundles if not name.startswith(("/", ".."))]
    return [name for name in names if (root / name).is_file() and not is_earlier_distribution(name)]


def write_sdist(request: Request, metadata: Metadata) -> Path:
    members = {name: read_member(Path(request.project.root, name)) for name in files_to_ship(request)}
    members["PKG-INFO"] = Member(metadata.text())

    path = Path(request.output_folder) / f"{metadata.stem}.tar.gz"
    with (
        appearing_whole(path) as file,
        gzip.GzipFile("", "wb", fileobj=file, mtime=0) as compressed,
        tarfile.open(fileobj=compressed, mode="w", format=tarfile.PAX_FORMAT) as archive,
    ):
        for name, member in sorted(members.items()):
            entry = tarfile.TarInfo(f"{metadata.stem}/{name}")
            entry.size = len(member.data)
            entry.mtime = timestamp()
            entry.mode = member.mode
            archive.addfile(entry, io.BytesIO(member.data))
    return path
