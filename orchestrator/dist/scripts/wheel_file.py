"""Writes a wheel, the same bytes for the same contents."""

import csv
import io
import stat
import time
import zipfile
from pathlib import Path
from typing import IO

from archives import Member, appearing_whole, record_hash, timestamp
from audit import find_problems
from binaries import SharedLibrary, is_abi3, platform_tag, shared_libraries_among
from metadata import Metadata
from request import Failure, Request
from wheel_facts import FILE_NAME, WheelFacts, facts_of_build


def tag_of(request: Request, libraries: dict[str, SharedLibrary], facts: WheelFacts) -> str:
    if request.verb == "editable":
        # It builds for whichever interpreter imports it.
        return f"py3-none-{request.plain_tag}"
    platform = platform_tag(libraries, request, facts)
    if not any(library.python_modules for library in libraries.values()):
        return f"py3-none-{platform}"
    if all(is_abi3(name, library) for name, library in libraries.items() if library.python_modules):
        return f"{request.oldest_python_tag}-abi3-{platform}"
    # An ABI tag ends in "t" for a free-threaded interpreter and "d" for a debug one.
    return f"{request.abi_tag.rstrip('td')}-{request.abi_tag}-{platform}"


def record_of(members: dict[str, Member], own_name: str) -> Member:
    text = io.StringIO()
    rows = [(name, record_hash(member.data), str(len(member.data))) for name, member in members.items()]
    csv.writer(text, lineterminator="\n").writerows([*rows, (own_name, "", "")])
    return Member(text.getvalue().encode())


def write_dist_info(request: Request, metadata: Metadata) -> Path:
    folder = Path(request.output_folder) / f"{metadata.stem}.dist-info"
    for name, data in metadata.dist_info().items():
        with appearing_whole(folder / name) as file:
            file.write(data)
    return folder


def write_zip(file: IO[bytes], members: dict[str, Member]) -> None:
    with zipfile.ZipFile(file, "w") as archive:
        for name, member in members.items():
            entry = zipfile.ZipInfo(name, time.gmtime(timestamp())[:6])
            # pip keeps the execute bit only for an entry that is marked as a regular file.
            entry.external_attr = (stat.S_IFREG | member.mode) << 16
            archive.writestr(entry, member.data, zipfile.ZIP_DEFLATED)


def write_wheel(request: Request, metadata: Metadata, contents: dict[str, Member]) -> Path:
    libraries = shared_libraries_among({name: member.data for name, member in contents.items()}, request.program)
    facts = facts_of_build(request, {soname for library in libraries.values() for soname in library.needed})
    tag, dist_info = tag_of(request, libraries, facts), f"{metadata.stem}.dist-info"
    description = f"Wheel-Version: 1.0\nGenerator: orchestrate\nRoot-Is-Purelib: false\nTag: {tag}\n"
    members = dict(sorted(contents.items()))
    members |= {f"{dist_info}/{name}": Member(data) for name, data in metadata.dist_info().items()}
    if request.verb == "wheel" and (facts.providers or not request.project.package):
        members[f"{dist_info}/{FILE_NAME}"] = Member(facts.to_bytes())
    members[f"{dist_info}/WHEEL"] = Member(description.encode())
    members[f"{dist_info}/RECORD"] = record_of(members, f"{dist_info}/RECORD")

    path = Path(request.output_folder) / f"{metadata.stem}-{tag}.whl"
    with appearing_whole(path) as file:
        write_zip(file, members)
        file.flush()
        # An editable holds no build.
        if request.verb == "wheel" and (problems := find_problems(request, Path(file.name), path.name)):
            raise Failure("\n  ".join([f"{path.name} would not pass `verify`, so it was not written:", *problems]))
    return path
