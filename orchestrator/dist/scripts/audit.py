"""The checks of `orchestrate verify`."""

import csv
import os
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from binaries import Binary, binaries_among, outside_needs
from wheel_file import record_hash


def record_problems(files: dict[str, bytes], folder: str) -> Iterator[str]:
    rows = csv.reader(files.get(f"{folder}/RECORD", b"").decode(errors="replace").splitlines())
    recorded = {row[0]: row[1:] for row in rows if row}
    for name in sorted(files.keys() | recorded.keys()):
        if name not in files or name not in recorded:
            place = "the wheel but not in RECORD" if name in files else "RECORD but not in the wheel"
            yield f"{name}: it is in {place}"
        elif name != f"{folder}/RECORD" and recorded[name] != [record_hash(files[name]), str(len(files[name]))]:
            yield f"{name}: it does not match its hash and size in RECORD"


def tag_problems(
    tag: str, wheel: bytes, binaries: dict[str, Binary], cuda_sonames: dict[str, list[str]]
) -> Iterator[str]:
    _, abi, platforms = tag.split("-")
    stated = re.findall(r"^Tag: (\S+)", wheel.decode(errors="replace"), re.M)
    if set(stated) != {tag.replace(platforms, each) for each in platforms.split(".")}:
        yield f"WHEEL: its tags {stated} are not the file name's {tag}"
    levels = [int(minor) for minor in re.findall(r"manylinux_2_(\d+)", platforms)]
    for name, binary in binaries.items():
        if binary.modules and not name.endswith(".abi3.so") and f".cpython-{abi[2:]}-" not in name:
            yield f"{name}: it is not built for the ABI tag {abi}"
        if levels and binary.glibc_minor() > min(levels):
            yield f"{name}: it needs manylinux_2_{binary.glibc_minor()}, but the tag is {platforms}"
    for soname in sorted(outside_needs(binaries, cuda_sonames)) if levels else []:
        yield f"{soname}: the wheel links to it, but neither has it nor may assume it under {platforms}"


def module_problems(
    files: dict[str, bytes], binaries: dict[str, Binary], cuda_sonames: dict[str, list[str]]
) -> Iterator[str]:
    facts = [
        (name, re.search(rb"^CUDA_MAJOR = (\d+)", data, re.M))
        for name, data in files.items()
        if name.endswith("/_internal/_build.py")
    ]
    # A build's files lie under `_cu<major>/` in a wheel of several, and at the top otherwise.
    majors = {
        re.split(r"(?<=/_cu\d\d/)", name)[0] if "/_cu" in name else "": found[1].decode()
        for name, found in facts
        if found
    }
    if not majors:
        yield "_internal/_build.py: it is missing, so this is no wheel of an orchestrate build"
    for name, binary in binaries.items():
        major = next((major for prefix, major in majors.items() if name.startswith(prefix)), None)
        folder, _, file = name.rpartition("/")
        if binary.modules and file.partition(".")[0] not in binary.modules:
            yield f"{name}: it holds the module {binary.modules[0]}, and cannot be imported under this name"
        if file.startswith("cy") and f"{folder}/{file[2:]}" in files and f"{folder}/_internal/{file[2:]}" not in files:
            yield f"{name}: its loader is not in {folder}/_internal"
        if binary.majors and binary.majors != {major}:
            built_for = ", ".join(sorted(binary.majors))
            yield f"{name}: it was built for CUDA {built_for}, but lies among the files of CUDA {major}"
        foreign = set().union(*cuda_sonames.values()) - set(cuda_sonames.get(major or "", []))
        for soname in sorted(foreign.intersection(binary.needed)):
            yield f"{name}: it links to {soname}, which is not of CUDA {major}"
        for run_path in binary.run_paths:
            if not run_path.startswith(("$ORIGIN", "${ORIGIN}")):
                yield f"{name}: its library search path {run_path} leads outside the wheel"


def find_problems(path: Path, cuda_sonames: dict[str, list[str]]) -> list[str]:
    parts = path.name.removesuffix(".whl").split("-")
    if path.suffix != ".whl" or len(parts) not in (5, 6):
        return [f"{path.name}: a wheel is named name-version-python-abi-platform.whl"]
    try:
        with zipfile.ZipFile(path) as archive:
            files = {name: archive.read(name) for name in archive.namelist() if not name.endswith("/")}
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        return [f"{path.name}: it is no whole zip file ({error})"]
    folder, binaries = f"{parts[0]}-{parts[1]}.dist-info", binaries_among(files.items())
    return [
        *(f"{folder}/{name}: it is missing" for name in ("METADATA", "WHEEL") if f"{folder}/{name}" not in files),
        *(
            f"{name}: it would be installed outside the environment"
            for name in files
            if os.path.isabs(name) or ".." in name.split("/")
        ),
        *record_problems(files, folder),
        *tag_problems("-".join(parts[-3:]), files.get(f"{folder}/WHEEL", b""), binaries, cuda_sonames),
        *module_problems(files, binaries, cuda_sonames),
    ]
