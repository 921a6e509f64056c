"""Writes a wheel, the same bytes for the same contents."""

import base64
import csv
import hashlib
import io
import platform
import stat
import time
import zipfile
from pathlib import Path

from binaries import binaries_among, platform_tag
from metadata import Metadata
from request import Member, Request, appearing_whole, timestamp


def record_hash(data: bytes) -> str:
    return "sha256=" + base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")


def tag_of(request: Request, contents: dict[str, Member]) -> str:
    binaries = binaries_among((name, member.data) for name, member in contents.items())
    if not binaries:
        # An editable builds for whichever interpreter imports it.
        return f"py3-none-linux_{platform.machine()}"
    stable = all(name.endswith(".abi3.so") for name, binary in binaries.items() if binary.modules)
    python = "cp311-abi3" if stable else f"{request.abi_tag.rstrip('td')}-{request.abi_tag}"
    return f"{python}-{platform_tag(binaries, request.cuda_sonames)}"


def write_dist_info(parent: Path, metadata: Metadata) -> Path:
    folder = parent / f"{metadata.stem}.dist-info"
    for name, data in metadata.dist_info().items():
        with appearing_whole(folder / name) as file:
            file.write(data)
    return folder


def write_wheel(request: Request, metadata: Metadata, contents: dict[str, Member]) -> Path:
    tag, folder = tag_of(request, contents), f"{metadata.stem}.dist-info"
    wheel = f"Wheel-Version: 1.0\nGenerator: orchestrate\nRoot-Is-Purelib: false\nTag: {tag}\n"
    members = dict(sorted(contents.items()))
    members |= {
        f"{folder}/{name}": Member(data) for name, data in (metadata.dist_info() | {"WHEEL": wheel.encode()}).items()
    }
    record = io.StringIO()
    rows = [(name, record_hash(member.data), str(len(member.data))) for name, member in members.items()]
    csv.writer(record, lineterminator="\n").writerows([*rows, (f"{folder}/RECORD", "", "")])
    members[f"{folder}/RECORD"] = Member(record.getvalue().encode())

    path = Path(request.output) / f"{metadata.stem}-{tag}.whl"
    with appearing_whole(path) as file, zipfile.ZipFile(file, "w") as archive:
        for name, member in members.items():
            entry = zipfile.ZipInfo(name, time.gmtime(timestamp())[:6])
            # pip keeps the execute bit only for an entry that is marked as a regular file.
            entry.external_attr = (stat.S_IFREG | (0o755 if member.executable else 0o644)) << 16
            archive.writestr(entry, member.data, zipfile.ZIP_DEFLATED)
    return path
