"""Writes a source distribution, the same bytes for the same files."""

import gzip
import io
import tarfile
from pathlib import Path

from archives import Member, appearing_whole, read_member, timestamp
from metadata import Metadata
from notes import Notes
from request import Request
from sdist_files import SdistFiles


def write_sdist(request: Request, metadata: Metadata, notes: Notes) -> Path:
    names = SdistFiles(request, metadata.table.files_read, notes).choose()
    members = {name: read_member(Path(request.project.root, name)) for name in names}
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
