"""Takes the headers out of wheels without downloading their libraries, or unpacks another platform's wheels whole.

Usage: fetch_wheels.py FOLDER REQUIREMENT... [--whole] [--tag win_amd64 --machine AMD64]

A wheel is a zip file, so range requests can read its list of files and then only the wanted ones. FOLDER gets them
as `pip install --target` would lay them out, with each wheel's dist-info folder.

pip's own finder and session do the looking and fetching, so that the user's indexes, certificates, proxies and
credentials apply. Its commands cannot serve: before pip 25.3, even `--dry-run` downloads every wheel whole, and with
`--platform` they still judge each requirement's marker by this machine.
"""

from __future__ import annotations

import argparse
import email
import importlib
import io
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Any

# The end of a wheel that is read first. It holds the list of files, unless there are very many.
TAIL_BYTES = 32 * 1024
# Wanted files that lie closer together than this are fetched in one request.
GAP_BYTES = 64 * 1024
PARTIAL_CONTENT = 206
# The y of the manylinux_2_y tags that are taken for another Linux.
GLIBC_MINORS = range(39, 16, -1)


class Failure(Exception):
    """Something that the user must mend."""


class RemoteFile(io.RawIOBase):
    """A file on a server, of which only the parts that are read get fetched."""

    def __init__(self, session: Any, url: str, name: str, copy: IO[bytes]) -> None:
        self.session, self.url, self.name = session, url, name
        # A sparse copy, and the ranges of it that are filled.
        self.copy = copy
        self.filled: list[range] = []
        self.position = 0
        self.size = 0
        self.fetched_bytes = 0
        self.request(0, 1)
        self.fetch(max(0, self.size - TAIL_BYTES), self.size)

    def request(self, start: int, stop: int) -> None:
        # Without "no-cache", pip's cache could answer with another range of the file.
        headers = {"Range": f"bytes={start}-{stop - 1}", "Accept-Encoding": "identity", "Cache-Control": "no-cache"}
        with self.session.get(self.url, headers=headers, stream=True) as response:
            if not response.ok:
                raise Failure(f"the server answered {response.status_code} for {self.name}")
            is_partial = response.status_code == PARTIAL_CONTENT
            if not is_partial:
                print(f"the server does not answer range requests, so all of {self.name} is downloaded", flush=True)
                start = 0
            self.copy.seek(start)
            received = sum(map(self.copy.write, response.iter_content(1 << 20)))
            if is_partial and received != stop - start:
                raise Failure(f"the server sent {received} bytes of {self.name} when asked for {stop - start}")
            self.size = int(response.headers["Content-Range"].rpartition("/")[2]) if is_partial else received
        self.fetched_bytes += received
        self.filled.append(range(start, start + received))

    def fetch(self, start: int, stop: int) -> None:
        for part in sorted(self.filled, key=lambda part: part.start):
            if start in part:
                start = part.stop
        for part in self.filled:
            if stop - 1 in part:
                stop = part.start
        if start < stop:
            self.request(start, stop)

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self.position = max(0, offset + {io.SEEK_SET: 0, io.SEEK_CUR: self.position, io.SEEK_END: self.size}[whence])
        return self.position

    def read(self, size: int = -1) -> bytes:
        stop = self.size if size < 0 else min(self.size, self.position + size)
        self.fetch(self.position, stop)
        self.copy.seek(self.position)
        content = self.copy.read(max(0, stop - self.position))
        self.position += len(content)
        return content


def tags_for(tag: str) -> list[str]:
    """pip takes a tag as it is, and a Linux accepts many."""
    system, _, machine = tag.partition("_")
    if system != "linux":
        return [tag]
    return [*(f"manylinux_2_{minor}_{machine}" for minor in GLIBC_MINORS), f"manylinux2014_{machine}"]


def marker_values_for(tag: str, machine: str) -> dict[str, str]:
    if tag.startswith("win"):
        return {"sys_platform": "win32", "platform_system": "Windows", "os_name": "nt", "platform_machine": machine}
    return {"platform_machine": machine}


class Index:
    """The wheels that pip would choose among. Without a tag they are this machine's."""

    def __init__(self, tag: str = "", machine: str = "") -> None:
        self.marker_values = marker_values_for(tag, machine) if tag else {}
        self.platform = f" on {tag}" if tag else ""
        command = importlib.import_module("pip._internal.commands").create_command("download")
        platforms = [f"--platform={each}" for each in tags_for(tag) if tag]
        options, _ = command.parse_args(["--only-binary=:all:", "--no-cache-dir", *platforms])
        target = importlib.import_module("pip._internal.cli.cmdoptions").make_target_python(options)
        self.session = command._build_session(options)
        self.finder = command._build_package_finder(options=options, session=self.session, target_python=target)
        self.parse_requirement = importlib.import_module("pip._vendor.packaging.requirements").Requirement
        self.canonical_name = importlib.import_module("pip._vendor.packaging.utils").canonicalize_name
        self.fetched_bytes = 0

    def best(self, requirement: Any) -> Any:
        """None if no wheel fits."""
        return self.finder.find_best_candidate(requirement.name, requirement.specifier).best_candidate

    @contextmanager
    def open(self, best: Any) -> Iterator[zipfile.ZipFile]:
        if best.link.is_file:
            with zipfile.ZipFile(best.link.file_path) as wheel:
                yield wheel
            return
        with tempfile.TemporaryFile() as copy:
            remote = RemoteFile(self.session, best.link.url_without_fragment, best.link.filename, copy)
            with zipfile.ZipFile(remote) as wheel:
                yield wheel
            self.fetched_bytes += remote.fetched_bytes


def is_header(member: zipfile.ZipInfo) -> bool:
    """An `include` folder that lies deeper than nvidia/cuda_nvcc/nvvm/include belongs to samples."""
    return "include" in PurePosixPath(member.filename).parent.parts[:4] and not member.filename.endswith(("/", ".py"))


def fetch_together(wheel: zipfile.ZipFile, members: list[zipfile.ZipInfo]) -> None:
    """Spare a request for each file."""
    if not isinstance(wheel.fp, RemoteFile):
        return
    starts = sorted(member.header_offset for member in wheel.infolist())
    stop_of = dict(zip(starts, [*starts[1:], wheel.start_dir], strict=True))
    spans: list[range] = []
    for start in sorted(member.header_offset for member in members):
        joins_last = spans and start - spans[-1].stop < GAP_BYTES
        spans.append(range(spans.pop().start if joins_last else start, stop_of[start]))
    for span in spans:
        wheel.fp.fetch(span.start, span.stop)


def metadata_of(wheel: zipfile.ZipFile) -> zipfile.ZipInfo:
    for member in wheel.infolist():
        if member.filename.count("/") == 1 and member.filename.endswith(".dist-info/METADATA"):
            return member
    raise zipfile.BadZipFile("a wheel has no METADATA")


def is_in_dist_info(member: zipfile.ZipInfo) -> bool:
    """These tell a wheel's version, its platform, and the files that were left out."""
    return PurePosixPath(member.filename).match("*.dist-info/*") and member.filename.count("/") == 1


def parts_of(index: Index, wheel: zipfile.ZipFile, extras: set[str]) -> list[Any]:
    lines = email.message_from_bytes(wheel.read(metadata_of(wheel))).get_all("Requires-Dist", [])
    settings = [index.marker_values | {"extra": extra} for extra in ("", *extras)]
    parts = map(index.parse_requirement, lines)
    return [part for part in parts if not part.marker or any(map(part.marker.evaluate, settings))]


def extract(index: Index, requirement: Any, folder: Path, *, whole: bool) -> list[Any]:
    """As pip does, take the newest wheel whose parts can all be had. Return those parts."""
    asked = f"{requirement.name}{requirement.specifier}"
    while best := index.best(requirement):
        with index.open(best) as wheel:
            headers = list(filter(is_header, wheel.infolist()))
            # For headers, only a wheel with none, such as cuda-toolkit, stands for its requirements.
            parts = parts_of(index, wheel, requirement.extras) if whole or not headers else []
            absent = next((part for part in parts if not index.best(part)), None)
            if absent is None:
                wanted = wheel.infolist() if whole else [*headers, *filter(is_in_dist_info, wheel.infolist())]
                fetch_together(wheel, wanted)
                wheel.extractall(folder, wanted)
                return parts
        print(f"passing over {best.name} {best.version}: no wheel for {absent.name}{absent.specifier}", flush=True)
        requirement.specifier &= f"!={best.version}"
    raise Failure(f"pip finds no wheel for {asked}{index.platform}")


def fetch(index: Index, folder: Path, requirements: list[str], *, whole: bool) -> None:
    # cuda-toolkit goes first, so that its pins decide for a wheel that is also asked for by name.
    pending = sorted(map(index.parse_requirement, requirements), key=lambda each: each.name != "cuda-toolkit")
    done: set[tuple[str, frozenset[str]]] = set()
    while pending:
        requirement = pending.pop(0)
        identity = (index.canonical_name(requirement.name), frozenset(requirement.extras))
        if identity in done:
            continue
        done.add(identity)
        parts = extract(index, requirement, folder, whole=whole)
        pending = parts + pending if requirement.name == "cuda-toolkit" else pending + parts
    print(f"fetched {index.fetched_bytes / 1e6:.1f} MB of {len(done)} wheels")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("requirements", nargs="+")
    parser.add_argument("--whole", action="store_true")
    parser.add_argument("--tag", default="")
    parser.add_argument("--machine", default="")
    order = parser.parse_args()
    what = "wheels" if order.whole else "headers"
    try:
        fetch(Index(order.tag, order.machine), order.folder, order.requirements, whole=order.whole)
    except (Failure, OSError, ValueError, zipfile.BadZipFile) as error:
        sys.exit(f"cannot fetch {what}: {error}")
    except (ImportError, AttributeError, TypeError) as error:
        sys.exit(f"cannot fetch {what} with the pip of {sys.executable} ({error}); name another with --python")


if __name__ == "__main__":
    main()
