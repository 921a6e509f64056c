"""The checks of `orchestrate verify`. Each problem is a line that starts with the file that has it."""

import csv
import os
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from archives import record_hash
from binaries import SharedLibrary, is_binary, outside_needs, shared_libraries_among
from manylinux import level_of_tag
from packaging.tags import Tag
from packaging.utils import InvalidWheelFilename, canonicalize_name, parse_wheel_filename
from request import Catalogue, Request
from wheel_facts import FILE_NAME, WheelFacts, read_facts

# Forbidden characters, a part that ends in a dot or a space, and the names of devices.
UNUSABLE_ON_WINDOWS = re.compile(
    r'[<>:"|?*\\]|[. ](/|$)|(^|/)(con|prn|aux|nul|com[1-9]|lpt[1-9])([./]|$)', re.IGNORECASE
)


@dataclass
class Wheel:
    # From the file's name.
    dist_info: str
    tags: frozenset[Tag]
    written_tags: str

    files: dict[str, bytes]
    libraries: dict[str, SharedLibrary]
    facts: WheelFacts


def file_problems(wheel: Wheel) -> Iterator[str]:
    for name in (f"{wheel.dist_info}/METADATA", f"{wheel.dist_info}/WHEEL"):
        if name not in wheel.files:
            yield f"{name}: it is missing"
    for name, data in wheel.files.items():
        if os.path.isabs(name) or ".." in name.split("/"):
            yield f"{name}: it would be installed outside the environment"
        # The later checks cannot see into it.
        is_named_so = re.search(r"\.so(\.\d+)*$", name) and is_binary(data)
        if (is_named_so or name.lower().endswith((".pyd", ".dll"))) and name not in wheel.libraries:
            yield f"{name}: it is no whole shared library"


def record_problems(wheel: Wheel) -> Iterator[str]:
    files, record = wheel.files, f"{wheel.dist_info}/RECORD"
    rows = csv.reader(files.get(record, b"").decode(errors="replace").splitlines())
    recorded = {row[0]: row[1:] for row in rows if row}
    for name in sorted(files.keys() | recorded.keys()):
        if name not in recorded:
            yield f"{name}: it is in the wheel but not in RECORD"
        elif name not in files:
            yield f"{name}: it is in RECORD but not in the wheel"
        elif name != record and recorded[name] != [record_hash(files[name]), str(len(files[name]))]:
            yield f"{name}: it does not match its hash and size in RECORD"


def is_module(name: str, library: SharedLibrary) -> bool:
    """A library may hold modules for programs that embed Python, without being one."""
    is_named_as_library = re.fullmatch(r"lib[^.]*\.so(\.\d+)*|.*\.dll", os.path.basename(name))
    return bool(library.python_modules) and not is_named_as_library


def fits_abi(name: str, module: SharedLibrary, abi: str) -> bool:
    if module.is_dll:
        # A free-threaded Python has no python3.dll.
        return module.python_dlls() <= ({abi} if abi.endswith("t") else {abi, "abi3"})
    if name.endswith(".abi3.so") or f".cpython-{abi.removeprefix('cp')}-" in name:
        return True
    # A plain `.so` says nothing of its ABI, so it passes where the tag names one interpreter.
    return abi.startswith("cp") and os.path.basename(name).partition(".")[2] == "so"


def is_for_platform(library: SharedLibrary, tag: str) -> bool:
    if library.is_dll:
        return tag == {"x86_64": "win_amd64", "aarch64": "win_arm64"}.get(library.machine)
    return bool(library.machine) and tag.endswith(f"_{library.machine}")


def windows_problems(wheel: Wheel, catalogue: Catalogue) -> Iterator[str]:
    for dll in sorted(outside_needs(wheel.libraries, catalogue, wheel.facts)):
        yield f"{dll}: the wheel links to it, but a plain Python lacks it; `bundle` it, or link its code in statically"
    spellings: dict[str, str] = {}
    for name in wheel.files:
        if (other := spellings.setdefault(name.casefold(), name)) != name:
            yield f"{name}: on Windows it is the same file as {other}; rename one"
        if UNUSABLE_ON_WINDOWS.search(name):
            yield f"{name}: Windows allows no file of this name; rename it, or exclude it there"


def tag_problems(wheel: Wheel, catalogue: Catalogue) -> Iterator[str]:
    description = wheel.files.get(f"{wheel.dist_info}/WHEEL", b"").decode(errors="replace")
    stated = re.findall(r"^Tag: (\S+)", description, re.M)
    if set(stated) != set(map(str, wheel.tags)):
        yield f"WHEEL: its tags {stated} are not the file name's {wheel.written_tags}"

    _, abi, platforms = wheel.written_tags.split("-")
    levels = [level for level in map(level_of_tag, platforms.split(".")) if level is not None]
    for name, library in wheel.libraries.items():
        if not all(is_for_platform(library, each) for each in platforms.split(".")):
            machine = (library.machine or "another processor") + (" on Windows" if library.is_dll else "")
            yield f"{name}: it is code for {machine}, but the tag is {platforms}; put the right build in its place"
        if is_module(name, library) and not fits_abi(name, library, abi):
            yield f"{name}: it is not built for the ABI tag {abi}"
        if levels and library.glibc_minor() > min(levels):
            yield f"{name}: it needs manylinux_2_{library.glibc_minor()}, but the tag is {platforms}"
    if platforms.startswith("win"):
        yield from windows_problems(wheel, catalogue)
    if levels:
        for soname in sorted(outside_needs(wheel.libraries, catalogue, wheel.facts)):
            yield f"{soname}: the wheel links to it, but neither has it nor may assume it under {platforms}"


def majors_by_folder(files: dict[str, bytes]) -> dict[str, int]:
    """A build's files lie under `<package>/_cu<major>/` in a wheel of several, and at the top, "", otherwise."""
    majors = {}
    for name, data in files.items():
        if name.endswith("/_internal/_build.py") and (stated := re.search(rb"^CUDA_MAJOR = (\d+)", data, re.M)):
            own_folder = re.match(r".*?/_cu\d+/", name)
            majors[own_folder[0] if own_folder else ""] = int(stated[1])
    return majors


def place_problems(name: str, library: SharedLibrary, files: dict[str, bytes]) -> Iterator[str]:
    folder, _, file = name.rpartition("/")
    module = f"{folder}/{file.partition('.')[0]}".removesuffix("/__init__").rpartition("/")[2]
    if is_module(name, library) and module not in library.python_modules:
        yield f"{name}: it holds the module {library.python_modules[0]}, and cannot be imported under this name"
    # A library's three layers are `x`, `cyx` and `_internal/x`. Its header tells them from hand-written namesakes.
    plain = file.removeprefix("cy")
    if (
        plain != file
        and f"{folder}/{module}.h" in files
        and f"{folder}/{plain}" in files
        and f"{folder}/_internal/{plain}" not in files
    ):
        yield f"{name}: its loader is not in {folder}/_internal"


def allows_mixed_majors(wheel: Wheel) -> bool:
    facts = (data for name, data in wheel.files.items() if name.endswith("/_internal/_build.py"))
    return wheel.facts.allows_mixed_majors or any(b"\nALLOWS_MIXED_MAJORS = True" in data for data in facts)


def major_problems(name: str, library: SharedLibrary, major: int | None, catalogue: Catalogue) -> Iterator[str]:
    """`major` is None for a file that lies in no build."""
    if library.cuda_majors and library.cuda_majors != [major]:
        built_for = ", ".join(map(str, library.cuda_majors))
        yield f"{name}: it was built for CUDA {built_for}, but lies among the files of CUDA {major}"
    for soname in sorted(library.needed):
        if (majors := catalogue.majors_with(soname)) and major not in majors:
            yield f"{name}: it links to {soname}, which is not of CUDA {major}"


def library_problems(wheel: Wheel, catalogue: Catalogue) -> Iterator[str]:
    majors = majors_by_folder(wheel.files)
    if not majors and wheel.facts.cuda_majors:
        majors = {"": wheel.facts.cuda_majors[0]}
    if not majors:
        yield "_internal/_build.py: it is missing, so this is no wheel of an orchestrate build"
    for name, library in wheel.libraries.items():
        major = next((major for folder, major in majors.items() if name.startswith(folder)), None)
        yield from place_problems(name, library, wheel.files)
        if not allows_mixed_majors(wheel):
            yield from major_problems(name, library, major, catalogue)
        for run_path in library.run_paths:
            if not run_path.startswith(("$ORIGIN", "${ORIGIN}")):
                remedy = "link it with none, or with one that starts at $ORIGIN"
                yield f"{name}: its library search path {run_path} leads outside the wheel; {remedy}"


def reaches(name: str, library: SharedLibrary, file: str) -> bool:
    """Whether a library's search path leads from where it is installed to that file."""
    paths = (path.replace("${ORIGIN}", "$ORIGIN") for path in library.run_paths)
    folders = (os.path.normpath(path.replace("$ORIGIN", os.path.dirname(name) or ".")) for path in paths)
    return os.path.dirname(file) in folders


def provider_problems(wheel: Wheel) -> Iterator[str]:
    metadata = wheel.files.get(f"{wheel.dist_info}/METADATA", b"").decode(errors="replace")
    required = set(map(canonicalize_name, re.findall(r"^Requires-Dist: *([\w.-]+)", metadata, re.M)))
    majors = set(majors_by_folder(wheel.files).values()) or set(wheel.facts.cuda_majors)
    for provider in wheel.facts.providers:
        if canonicalize_name(provider.name) not in required:
            yield f"METADATA: the wheel links to libraries of {provider.name}, but does not require it"
        if provider.cuda_major and majors != {provider.cuda_major} and not allows_mixed_majors(wheel):
            built_against = f"the wheel was built against one for CUDA {provider.cuda_major}"
            yield f"{provider.name}: {built_against}, but is not for that major alone"
    for name, library in wheel.libraries.items():
        for soname in sorted(wheel.facts.provided_sonames().intersection(library.needed)):
            files = [
                file for provider in wheel.facts.providers for file in provider.files if file.endswith(f"/{soname}")
            ]
            if not any(reaches(name, library, file) for file in files) and library.cuda_majors and not library.is_dll:
                remedy = "name that folder in `package-library-dirs`"
                yield f"{name}: its library search path does not lead to {files[0]}; {remedy}"


def find_problems(request: Request, path: Path, file_name: str) -> list[str]:
    """`file_name` is the name that the wheel has, or is about to get."""
    try:
        *_, tags = parse_wheel_filename(file_name)
    except InvalidWheelFilename:
        return [f"{file_name}: a wheel is named name-version-python-abi-platform.whl"]
    try:
        with zipfile.ZipFile(path) as archive:
            files = {name: archive.read(name) for name in archive.namelist() if not name.endswith("/")}
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        return [f"{file_name}: it is no whole zip file ({error})"]
    # The parser gives normal forms, but the folder is spelled as the file's name is.
    name, version, *rest = file_name.removesuffix(".whl").split("-")
    dist_info = f"{name}-{version}.dist-info"
    try:
        facts_file = f"{dist_info}/{FILE_NAME}"
        facts = read_facts(files[facts_file]) if facts_file in files else WheelFacts()
    except ValueError as error:
        return [f"{facts_file}: {error}"]
    wheel = Wheel(
        dist_info=dist_info,
        facts=facts,
        tags=tags,
        written_tags="-".join(rest[-3:]),
        files=files,
        libraries=shared_libraries_among(files, request.program),
    )
    return [
        *file_problems(wheel),
        *record_problems(wheel),
        *tag_problems(wheel, request.catalogue),
        *library_problems(wheel, request.catalogue),
        *provider_problems(wheel),
    ]
