"""What wheels and sdists share: their members, their dates, and how they are written."""

import base64
import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from request import Mistake

# A zip file can state the years 1980 to 2107.
FIRST_ZIP_TIME = 315532800
LAST_ZIP_TIME = 4354819199


@dataclass(frozen=True)
class Member:
    data: bytes
    executable: bool = False

    @property
    def mode(self) -> int:
        return 0o755 if self.executable else 0o644


def read_member(path: Path) -> Member:
    return Member(path.read_bytes(), executable=bool(path.stat().st_mode & 0o100))


def record_hash(data: bytes) -> str:
    """As a wheel's RECORD has it."""
    return "sha256=" + base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")


def timestamp() -> int:
    """The date of every member."""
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
