"""What the driver asks for, and what the other scripts share."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

FIRST_ZIP_TIME = 315532800
LAST_ZIP_TIME = 4354819199


class Mistake(Exception):
    """Something that the user must correct."""


@dataclass
class Request:
    verb: str
    # The folder to write to, or the file to verify.
    output: str
    # By major: the sonames of the catalogue's libraries.
    cuda_sonames: dict[str, list[str]]
    root: str = ""
    package: str = ""
    source_folder: str = ""
    name_suffix: str = ""
    # The names of the projects that it depends on, which take the suffix too.
    siblings: list[str] = field(default_factory=list)
    # Extra to the NVIDIA wheels that it stands for.
    extras: dict[str, list[str]] = field(default_factory=dict)
    bundles: list[str] = field(default_factory=list)
    # Each has "cuda", "site" and "toolkit". The current line comes first.
    builds: list[dict[str, Any]] = field(default_factory=list)
    abi_tag: str = ""
    # For an editable: the driver, the options to rebuild with, and where to keep copies.
    program: str = ""
    build_options: list[str] = field(default_factory=list)
    keep_in: str = ""


@dataclass(frozen=True)
class Member:
    data: bytes
    executable: bool = False


def read_member(path: Path) -> Member:
    return Member(path.read_bytes(), bool(path.stat().st_mode & 0o100))


def timestamp() -> int:
    text = os.environ.get("SOURCE_DATE_EPOCH") or str(FIRST_ZIP_TIME)
    if not (text.isascii() and text.isdigit()):
        raise Mistake(f"SOURCE_DATE_EPOCH is {text!r}; it must be whole seconds since 1970")
    return min(max(int(text), FIRST_ZIP_TIME), LAST_ZIP_TIME)


@contextmanager
def appearing_whole(path: Path) -> Iterator[IO[bytes]]:
    """Write a file that has its final name only once it is complete."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        with open(partial, "wb") as file:
            yield file
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
