"""What a wheel's shared libraries need, and the platform tag that follows."""

import json
import os
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from manylinux import OLDEST_LEVEL, level_of_version
from request import Catalogue, Request
from wheel_facts import WheelFacts

ALWAYS_PRESENT = re.compile(r"(lib(c|m|dl|rt|pthread|util|resolv|gcc_s|stdc\+\+|atomic|z)|ld-linux[-\w]*)\.so\.\d")


@dataclass
class SharedLibrary:
    """As in support/elf.hpp."""

    machine: str
    needed: list[str]
    run_paths: list[str]
    needed_versions: list[str]
    python_modules: list[str]
    cuda_majors: list[int]

    def glibc_minor(self) -> int:
        """The y of the oldest manylinux_2_y that can load it."""
        return max((level_of_version(version, self.machine) for version in self.needed_versions), default=OLDEST_LEVEL)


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


def outside_needs(libraries: dict[str, SharedLibrary], catalogue: Catalogue, facts: WheelFacts) -> set[str]:
    """Libraries that neither the wheel, a package that it requires, every Linux, nor CUDA provides."""
    provided = {os.path.basename(name) for name in libraries} | catalogue.all_sonames() | facts.provided_sonames()
    return {
        soname
        for library in libraries.values()
        for soname in library.needed
        if soname not in provided and not ALWAYS_PRESENT.fullmatch(soname)
    }


def platform_tag(libraries: dict[str, SharedLibrary], request: Request, facts: WheelFacts) -> str:
    if outside_needs(libraries, request.catalogue, facts):
        return f"linux_{request.machine}"
    level = max((library.glibc_minor() for library in libraries.values()), default=OLDEST_LEVEL)
    return f"manylinux_2_{level}_{request.machine}"
