"""What a wheel's shared libraries need, and the platform tag that follows."""

import json
import os
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from request import Catalogue, Request


class Manylinux(NamedTuple):
    """manylinux_2_<glibc> allows up to GLIBCXX_3.4.<glibcxx> and CXXABI_1.3.<cxxabi>."""

    glibc: int
    glibcxx: int
    cxxabi: int


MANYLINUX_LEVELS = [
    Manylinux(glibc=17, glibcxx=19, cxxabi=7),
    Manylinux(glibc=24, glibcxx=22, cxxabi=10),
    Manylinux(glibc=27, glibcxx=24, cxxabi=11),
    Manylinux(glibc=28, glibcxx=24, cxxabi=11),
    Manylinux(glibc=31, glibcxx=28, cxxabi=12),
    Manylinux(glibc=34, glibcxx=29, cxxabi=13),
    Manylinux(glibc=35, glibcxx=30, cxxabi=13),
    Manylinux(glibc=39, glibcxx=33, cxxabi=15),
]
# For a C++ library newer than any of those.
NEXT_LEVEL = 41
# The first glibc that reads packed relocations.
PACKED_RELOCATIONS_LEVEL = 36
ALWAYS_PRESENT = re.compile(r"(lib(c|m|dl|rt|pthread|util|resolv|gcc_s|stdc\+\+|atomic|z)|ld-linux[-\w]*)\.so\.\d")


@dataclass
class SharedLibrary:
    """As in support/elf.hpp."""

    needed: list[str]
    run_paths: list[str]
    needed_versions: list[str]
    python_modules: list[str]
    cuda_majors: list[int]

    def newest_needed(self, prefix: str) -> int:
        found = (re.match(re.escape(prefix) + r"(\d+)", version) for version in self.needed_versions)
        return max((int(match[1]) for match in found if match), default=0)

    def glibc_minor(self) -> int:
        """The y of the oldest manylinux_2_y that can load it."""
        glibcxx, cxxabi = self.newest_needed("GLIBCXX_3.4."), self.newest_needed("CXXABI_1.3.")
        enough = (level.glibc for level in MANYLINUX_LEVELS if glibcxx <= level.glibcxx and cxxabi <= level.cxxabi)
        minor = max(min(enough, default=NEXT_LEVEL), self.newest_needed("GLIBC_2."))
        if "GLIBC_ABI_DT_RELR" in self.needed_versions:
            return max(minor, PACKED_RELOCATIONS_LEVEL)
        return minor


def is_binary(data: bytes) -> bool:
    return data.startswith(b"\x7fELF")


def shared_libraries_among(files: dict[str, bytes], program: str) -> dict[str, SharedLibrary]:
    """Have the tool read them. The copies lie beside these scripts, in a folder that it removes whatever happens."""
    names = [name for name, data in files.items() if is_binary(data)]
    with tempfile.TemporaryDirectory(dir=Path(__file__).parent) as folder:
        # Numbered, since a name from an archive could lead anywhere.
        copies = [str(number) for number in range(len(names))]
        for copy, name in zip(copies, names, strict=True):
            Path(folder, copy).write_bytes(files[name])
        answers = json.loads(subprocess.check_output([program, "--describe-binaries", *copies], cwd=folder))
    return {name: SharedLibrary(**facts) for name, facts in zip(names, answers, strict=True) if facts}


def outside_needs(libraries: dict[str, SharedLibrary], catalogue: Catalogue) -> set[str]:
    """Libraries that neither the wheel, every Linux, nor CUDA provides."""
    provided = {os.path.basename(name) for name in libraries} | catalogue.all_sonames()
    return {
        soname
        for library in libraries.values()
        for soname in library.needed
        if soname not in provided and not ALWAYS_PRESENT.fullmatch(soname)
    }


def platform_tag(libraries: dict[str, SharedLibrary], request: Request) -> str:
    if outside_needs(libraries, request.catalogue):
        return f"linux_{request.machine}"
    return f"manylinux_2_{max(library.glibc_minor() for library in libraries.values())}_{request.machine}"
