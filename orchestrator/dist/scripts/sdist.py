"""Writes a source distribution, the same bytes for the same files."""

import gzip
import io
import os
import subprocess
import tarfile
from pathlib import Path

from metadata import Metadata
from request import Member, Request, appearing_whole, read_member, timestamp

MADE_BY_BUILDS = ("build", "dist", "stand-ins")


def source_files(root: Path) -> list[str]:
    """What git does not ignore. Outside git, everything but hidden files and environments."""
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    in_git = any((folder / ".git").exists() for folder in (root, *root.parents))
    names = os.fsdecode(subprocess.check_output(command, cwd=root)).split("\0") if in_git else []
    if "pyproject.toml" in names:
        # A submodule is listed as its folder.
        return [
            each
            for name in names
            for each in ([name] if not name or not (root / name).is_dir() else all_files(root, root / name))
        ]
    return all_files(root, root)


def all_files(root: Path, start: Path) -> list[str]:
    names: list[str] = []
    for folder, subfolders, files in os.walk(start):
        subfolders[:] = [
            name for name in subfolders if not name.startswith(".") and not Path(folder, name, "pyvenv.cfg").exists()
        ]
        names += (os.path.relpath(Path(folder, name), root) for name in files if not name.startswith("."))
    return names


def write_sdist(request: Request, metadata: Metadata) -> Path:
    root, output = Path(request.root), Path(request.output)
    names = [
        name
        for name in source_files(root)
        if name.partition("/")[0] not in MADE_BY_BUILDS and "__pycache__" not in name
    ]
    names += [name for name in request.bundles if not name.startswith(("/", ".."))]
    names = [
        name
        for name in names
        if (root / name).is_file() and not (name.endswith((".whl", ".tar.gz")) and (root / name).parent == output)
    ]
    members = {name: read_member(root / name) for name in names} | {"PKG-INFO": Member(metadata.text())}

    path = output / f"{metadata.stem}.tar.gz"
    with (
        appearing_whole(path) as file,
        gzip.GzipFile("", "wb", fileobj=file, mtime=0) as compressed,
        tarfile.open(fileobj=compressed, mode="w", format=tarfile.PAX_FORMAT) as archive,
    ):
        for name, member in sorted(members.items()):
            entry = tarfile.TarInfo(f"{metadata.stem}/{name}")
            entry.size, entry.mtime, entry.mode = len(member.data), timestamp(), 0o755 if member.executable else 0o644
            archive.addfile(entry, io.BytesIO(member.data))
    return path
